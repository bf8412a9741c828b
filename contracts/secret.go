package contracts

import "unique"

// Secret is a text that shows as [secret] when it is printed, logged or encoded. The zero value holds none.
type Secret struct {
	// fmt prints a handle as an address, even where it cannot call String. Equal texts have equal handles.
	text unique.Handle[string]
}

// NewSecret wraps a text.
func NewSecret(text string) Secret {
	if text == "" {
		return Secret{}
	}
	return Secret{unique.Make(text)}
}

// Reveal returns the text itself.
func (s Secret) Reveal() string {
	if s == (Secret{}) {
		return ""
	}
	return s.text.Value()
}

// String returns "[secret]", or "" if there is none.
func (s Secret) String() string {
	if s == (Secret{}) {
		return ""
	}
	return "[secret]"
}

// MarshalText returns what [Secret.String] does.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText leaves no secret, since an encoding never held one. It lets a struct with a Secret be decoded.
func (s *Secret) UnmarshalText([]byte) error {
	*s = Secret{}
	return nil
}
