"""downloads.py LABS: writes downloads as LMSs and students make them, with answers to lab 01."""

import io
import sys
import tarfile
import zipfile
from pathlib import Path

lab = Path(sys.argv[1]) / "01-platform"
right = (lab / "solution.cpp").read_text()
starter = (lab / "main.cpp").read_text()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(files, link=None):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
        if link:
            entry = tarfile.TarInfo(link)
            entry.type, entry.linkname = tarfile.SYMTYPE, "elsewhere"
            archive.addfile(entry)
    return stream.getvalue()


def commented(comment, encoding):
    """If the comment ends in the byte of a backslash, it swallows main's first line."""
    return right.replace("int main", f"// {comment}\nint main").encode(encoding)


def declaring(size):
    entry = tarfile.TarInfo("zeros")
    entry.size = size
    return entry.tobuf() + bytes(10240)


def nested(depth):
    return zipped({"main.cpp": right}) if depth == 1 else zipped({"again.zip": nested(depth - 1)})


link = zipfile.ZipInfo("main.cpp")
link.external_attr = 0o120777 << 16
project = {
    "kit/labs/01-platform/main.cpp": right,
    "kit/labs/02-device/main.cpp": "not graded",
    "kit/labs/given.hpp": "#error the instructor's copy counts",
    "kit/harness/cli/main.cpp": "no answer",
    "kit/build/labs/01-platform/main.cpp": "stale",
    "__MACOSX/kit/labs/01-platform/._main.cpp": "litter",
}
canvas = {
    "김민준_LATE_101_9001_Main.CPP": right.replace("\n", "\r\n").encode("utf-16"),
    "repeat_102_9002_main.cpp": right + "broken(",
    "repeat_102_9013_main-1.cpp": commented("一覧表", "shift_jis"),
    "team_7_103_9003_kit.tar-1.gz": tarred(project, link="kit/build/lib.so"),
    "王伟_104_9004_hw.zip": zipped({"inner.zip": zipped({"lab1/hw.cpp": commented("计算誠", "gbk")})}),
    "starter_105_9005_main.cpp": starter.encode("utf-8-sig"),
    "escape_106_9006_a.zip": zipped({"../../escaped.cpp": right}),
    "link_107_9007_a.zip": zipped({link: "elsewhere"}),
    "bomb_108_9008_a.tar": declaring(600 << 20),
    "deep_109_9009_a.zip": nested(5),
    "cut_110_9010_a.zip": zipped({"main.cpp": right})[:-40],
    "two_111_9011_a.zip": zipped({"old/main.cpp": right + "// a", "new/main.cpp": right + "// b"}),
    "essay_112_9012_report.pdf": "%PDF",
    "stray.txt": "whose?",
}
Path("canvas.zip").write_bytes(zipped(canvas))

# Python writes only UTF-8 names, so a placeholder of the same length makes room for CP949.
moodle = {
    "@@@@@@_501_assignsubmission_file/main.cpp": commented("플랫폼 목록", "cp949"),
    "Zoë Müller_502_assignsubmission_file_main.cpp": starter,
}
Path("moodle.zip").write_bytes(zipped(moodle).replace(b"@@@@@@", "김민준".encode("cp949")))

blackboard = {
    "download/Lab_1_j_doe_attempt_2026-03-01-10-00-00_main.cpp": right + "broken(",
    "download/Lab_1_j_doe_attempt_2026-03-02-09-00-00_main.cpp": right,
    "download/Lab_1_j_doe_attempt_2026-03-02-09-00-00.txt": "Comments:",
    "download/Lab_1_amy_attempt_2026-03-01-11-00-00.txt": "Comments:",
}
Path("blackboard.zip").write_bytes(zipped(blackboard))
