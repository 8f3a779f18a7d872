# shellcheck shell=bash
# inside ROOT FOLDER COMMAND...: runs a command in a spare root. Its mounts and processes end with it.
# Unlike chroot, pivot_root leaves the command able to make a sandbox of its own.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork sh -ec '
        mount --bind "$0" "$0" && cd "$0"
        mount -t proc proc proc
        mount --rbind /dev dev
        mount -t sysfs -o ro sysfs sys
        pivot_root . mnt && umount --lazy /mnt && cd "$1" && shift
        exec env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$@"
}
