package command

import "syscall"

// ownGroup also ends the process with a worker that is killed, since nothing would time it out.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
