# Sourced by the agent's shell, bash or zsh, before each command. See js/trap.ts.
__hookwall_exit() {
  { __hookwall_code=$?; set +eux; } 2>/dev/null
  if [ "$__hookwall_code" -ne 0 ] && [ -f "$__hookwall_output" ] && [ -s "$__hookwall_output" ]; then
    ( NODE_OPTIONS='' "$HOOKWALL_RUNTIME" "$HOOKWALL_CLIENT" "$__hookwall_output" </dev/null >/dev/null 2>&1 )
  fi
  exit "$__hookwall_code"
}
# The command may point its own output at a file of the user's, which must not be rewritten.
exec {__hookwall_descriptor}>&1
__hookwall_output="/proc/$$/fd/$__hookwall_descriptor"
trap __hookwall_exit EXIT
if [ -f "${HOOKWALL_ENV_FILE:-}" ]; then . "$HOOKWALL_ENV_FILE"; fi
