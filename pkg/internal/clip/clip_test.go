package clip

import (
	"strings"
	"testing"
)

func TestWarning(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"at the limit":       {strings.Repeat("x", 119), strings.Repeat("x", 119)},
		"past it":            {strings.Repeat("x", 120), strings.Repeat("x", 116) + "..."},
		"within a character": {"x" + strings.Repeat("é", 70), "x" + strings.Repeat("é", 57) + "..."},
	} {
		if got := Warning(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
