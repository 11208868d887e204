//go:build !linux

package drive

import "io/fs"

// stampOf has none to give, so every file is read to see whether it has changed.
func stampOf(fs.FileInfo) stamp { return stamp{} }
