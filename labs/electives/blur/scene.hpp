// The picture that this lab works on: grey pixels from 0 (black) to 255, row after row.
#ifndef LAB_SCENE_HPP
#define LAB_SCENE_HPP

#include <vector>

namespace given {

// A bright disc on a chequered ground, with grain, so that no two edges look alike.
inline std::vector<unsigned char> draw_scene(int width, int height, const std::vector<unsigned char>& grain) {
    std::vector<unsigned char> pixels;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const int across = x - width / 3;
            const int down = y - height / 3;
            const bool in_disc = 16 * (across * across + down * down) < height * height;
            const int ground = (x / 6 + y / 6) % 2 == 0 ? 10 : 120;
            pixels.push_back((in_disc ? 215 : ground) + grain[pixels.size() % grain.size()]);
        }
    }
    return pixels;
}

} // namespace given

#endif
