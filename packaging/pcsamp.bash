# Bash completion for pcsamp. Commands, options and their choices are read from its --help.
# shellcheck shell=bash

# Prints the words that can stand at the cursor, or nothing where a file name belongs.
_pcsamp_choices() {
    local program=$1 word=$2 option=$3 command=${COMP_WORDS[1]}

    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'
        echo --help --version
    elif [[ $command == cc ]]; then
        return
    elif [[ $word == -* ]]; then
        "$program" "$command" --help | sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p'
    elif [[ $option =~ ^--[a-z-]+$ ]]; then
        "$program" "$command" --help |
            grep -E "^  (-., )?$option=" | grep -Eo '[a-z0-9-]+(\|[a-z0-9-]+)+' | tr '|' ' '
    fi
}

_pcsamp() {
    local program=${1/#\~/$HOME} word=$2 option=$3 choices

    # Bash splits --format=svg into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        word='' option=${COMP_WORDS[COMP_CWORD - 1]}
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    choices=$(_pcsamp_choices "$program" "$word" "$option" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o bashdefault -o default -F _pcsamp pcsamp
