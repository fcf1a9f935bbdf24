package study

import "errors"

// Preview returns a scratch copy of the study, with its design and scenarios and nobody in it, and a function that
// erases the copy. Nothing done in it reaches the study.
func (s *Study) Preview() (preview *Study, erase func() error, err error) {
	return nil, nil, errors.ErrUnsupported
}
