#compdef osmdex

# Hands over to the Bash completion, which is installed beside this one.
autoload -Uz bashcompinit && bashcompinit
source ${functions_source[_osmdex]:h:h:h}/bash-completion/completions/osmdex
_bash_complete -o default -F _osmdex_words
