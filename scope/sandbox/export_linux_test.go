package sandbox

// LimitLandlock makes s use no more of Landlock than a kernel with that version has.
func (s *Sandbox) LimitLandlock(abi int) { s.backend.ABI = min(s.backend.ABI, abi) }

// ScopesSignals reports whether a command can signal its own processes by their ids.
func (s *Sandbox) ScopesSignals() bool {
	return s.backend.Mode != Landlock || s.backend.ABI >= abiScopes
}

// TetherWith is [Tether] on one backend.
var TetherWith = tether
