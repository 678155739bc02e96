# shellcheck shell=bash
# Completes the commands and options of perfref's programs, from what they print for --help.
_perfref() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=$2 previous=$3 choices='' earlier
  for earlier in "${COMP_WORDS[@]:2:COMP_CWORD > 2 ? COMP_CWORD - 2 : 0}"; do
    [[ $earlier != -- ]] || return 0
  done
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | grep -oE '^  [a-z]+|--[a-z]+')
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | grep -oE '^  (-[a-zA-Z], ?)?--[a-z-]+' |
      grep -oE -e '--.*')
  elif [[ $command == explain || $previous == --allow ]]; then
    choices=$("$program" explain | cut -d' ' -f1)
  elif [[ $previous == --* ]]; then
    # The choices of an option stand in braces, or are the names of readers.
    choices=$("$program" "$command" --help 2>/dev/null | grep -F -e "$previous " |
      grep -oE ':\{[^}]*\}|perf-[0-9]+\.[0-9]+' | tr ':{,}' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _perfref perfref perfref-conform perfref-fuzz
