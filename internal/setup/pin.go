package setup

import "userbench/internal/runner"

// PinUser makes User return this traveller for the name, as a study records it.
func (d *Setup) PinUser(name string, user runner.User) {
	d.users.Store(name, func() (runner.User, error) { return user, nil })
}
