// Package clip keeps messages within a length.
package clip

import "strings"

// warningLimit keeps a warning under the 120 characters that Kubernetes asks of a webhook.
const warningLimit = 119

// Text cuts a text to at most limit bytes, between characters, and marks the cut.
func Text(text string, limit int) string {
	const mark = "..."
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}

// Warning cuts a text to fit an admission warning.
func Warning(text string) string { return Text(text, warningLimit) }
