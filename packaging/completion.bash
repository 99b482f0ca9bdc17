# shellcheck shell=bash
# Completes from the program's own help, so that the two cannot differ.

_osmdex_words() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]}
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$program" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | sed -En 's/^  (-.,)?(--[a-z-]+).*/\2/p')
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        choices=$("$program" "$command" --help 2>/dev/null |
            sed -En "s/^  $previous ([a-z]+\|[a-z|]+)( .*|$)/\1/p" | tr '|' ' ')
    elif [[ $command == stats || $command == store ]] && ((COMP_CWORD == 2)); then
        choices=$("$program" "$command" --help | sed -En 's/^  [A-Z]+[ .]+([a-z, ]+) or ([a-z]+);.*/\1 \2/p' | tr -d ,)
    fi
    # shellcheck disable=SC2207  # no word holds a space, and zsh has no mapfile
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _osmdex_words osmdex
