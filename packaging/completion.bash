# bash completion for chirpsieve. The build appends the contents of the two tables.
declare -gA _chirpsieve_options=() _chirpsieve_choices=()

_chirpsieve() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} offered='' name
    if ((COMP_CWORD == 1)); then
        for name in "${!_chirpsieve_options[@]}"; do offered+=" ${name%% *}"; done
        offered+=' --help --version'
    elif ((COMP_CWORD == 2)) && [[ -z ${_chirpsieve_options[$command]:-} ]]; then
        for name in "${!_chirpsieve_options[@]}"; do
            [[ $name != "$command "* ]] || offered+=" ${name#* }"
        done
    else
        [[ -n ${_chirpsieve_options[$command]:-} ]] || command+=" ${COMP_WORDS[2]}"
        offered=${_chirpsieve_choices["$command ${COMP_WORDS[COMP_CWORD - 1]}"]:-}
        [[ $word != -* ]] || offered=${_chirpsieve_options[$command]:-}
    fi
    mapfile -t COMPREPLY < <(compgen -W "${offered//|/ }" -- "$word")
}

# Where nothing is offered, file names are.
complete -o default -F _chirpsieve chirpsieve

