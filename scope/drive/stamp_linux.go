package drive

import (
	"io/fs"
	"syscall"
)

// stampOf goes by the time of the last change to the inode, which unlike the time of modification no command can set.
func stampOf(info fs.FileInfo) stamp {
	inode, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return stamp{}
	}
	return stamp{Inode: inode.Ino, Changed: inode.Ctim.Nano()}
}
