// Package resident keeps what only the start has needed out of the process's resident memory.
package resident
