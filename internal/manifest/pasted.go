package manifest

import (
	"fmt"
	"regexp"
	"strings"
)

// pasted is what comes along when a manifest is copied from a page or a chat. The parser stumbles over it lines later.
var pasted = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile("^```"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`^[ -]*(?:[^\s#]+:)?\x{a0}`), "has a no-break space: type an ordinary one"},
	{regexp.MustCompile(`^[ -]*[\x{2010}-\x{2015}\x{2212}\x{2022}]`), `starts with a dash or a bullet: type "-" in its place`},
	{regexp.MustCompile(`^\s*//`), "starts with //: JSON has no comments, and YAML's start with #"},
}

// withLikelyCause adds to a syntax error the first line that may have caused it.
func withLikelyCause(text string, err error) error {
	if !strings.HasPrefix(err.Error(), "not valid") { // any other error names its cause
		return err
	}
	for i, line := range strings.Split(text, "\n") {
		for _, p := range pasted {
			if p.line.MatchString(line) {
				return fmt.Errorf("%w; line %d %s", err, i+1, p.cause)
			}
		}
	}
	return err
}
