"""`webwell http`: the tools over HTTP, for frontends that cannot start a process."""
