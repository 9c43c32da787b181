# Bash completion for spiraltrack. It reads the program's own --help, so it is never out of date.

_spiraltrack() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 choices
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)); then
        choices=$(LC_ALL=C LANGUAGE=en "$program" --help 2>/dev/null |
            sed -En '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
        choices+=" --help --version"
    else
        local options
        options=$(LC_ALL=C LANGUAGE=en "$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En 's/^  (-., )?(--[^ ]+( [^ ]+)?).*/\2/p')
        if [[ $word == -* ]]; then
            choices=$(cut -d ' ' -f 1 <<<"$options")
        elif [[ $previous == --device ]]; then
            choices="auto cpu cuda"
        else
            # The lower-case words of a placeholder such as N|max. Otherwise, file names.
            choices=$(awk -v option="$previous" '$1 == option { print $2 }' <<<"$options" |
                tr '|' '\n' | grep -x '[a-z-]*')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -o bashdefault -F _spiraltrack spiraltrack
