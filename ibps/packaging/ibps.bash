# shellcheck shell=bash
# Bash completion for ibps. It runs only `ibps list`, which reads sysfs and sends nothing.

# Prints each local port as DEV/PORT.
_ibps_ports() {
    local name _
    while read -r name _; do
        if [[ $name == */[0-9]* ]]; then
            printf '%s\n' "$name"
        fi
    done < <("$1" list 2>/dev/null)
}

_ibps() {
    local -a options=(
        --Ca --Port --Direct --Lid --Guid --sm_port --timeout --m_key --show_keys --config
        --outstanding_smps --wait --until --dry-run --force --json --links --problems
        --down --counters --diff --name --node-name-map --at-least --rate --interval
        --baseline --errors --debug --verbose --help --version
    )
    local -a states=(query enable disable reset on off down arm active)
    local -a settings=(speed espeed espeed2 fdr10 width vls mtu lid smlid lmc mkey mkeylease mkeyprot)
    local -a verbs=(peer check counters) words choices=()

    # COMP_WORDS would split GUIDs at their colons, and options at "=".
    local line=${COMP_LINE:0:COMP_POINT} current=
    read -ra words <<<"$line"
    if [[ $line != *[[:space:]] ]]; then
        current=${words[-1]}
        unset 'words[-1]'
    fi

    # "wanted" is the option or setting whose value comes next; "stage" is the next operand.
    local word wanted='' stage=target has_kind=''
    for word in "${words[@]:1}"; do
        if [[ $wanted ]]; then
            wanted=
            continue
        fi
        case $stage,$word in
        *,--Ca | *,--Port | *,--sm_port | *,--timeout | *,--m_key | *,--config) wanted=$word ;;
        *,--outstanding_smps | *,--until | *,--diff | *,--node-name-map) wanted=$word ;;
        *,--at-least | *,--rate | *,--interval | *,--baseline) wanted=$word ;;
        *,-N | *,--name) wanted=$word stage=operation ;;
        *,--Direct | *,--Lid | *,--Guid) has_kind=yes ;;
        *,--*) ;;
        *,-*)
            [[ $word =~ ^-[DLGKedv]*[CPstyzo]$ ]] && wanted=-${word: -1}
            [[ $word =~ ^-[Kedv]*[DLG] ]] && has_kind=yes
            ;;
        target,discover) stage=discover ;;
        target,list | target,sm | *,check | *,add-smi | *,clear) stage=none ;;
        target,*/* | port,*) stage=operation ;;
        target,[a-z]*:*) [[ $has_kind ]] && stage=port || stage=operation ;;
        target,[a-z]*)
            [[ $has_kind ]] && stage=port || stage=operation
            verbs+=(add-smi)
            ;;
        target,*) stage=port ;;
        operation,counters) stage=counters ;;
        operation,peer) verbs=(check counters) ;;
        operation,all | operation,[0-9]*) ;;
        operation,*)
            verbs=()
            [[ " ${settings[*]} " == *" $word "* ]] && wanted=$word
            # A command has at most one change of state.
            [[ " ${states[*]} " == *" $word "* ]] && states=()
            ;;
        esac
    done
    if [[ ! $wanted && $current == --*=* ]]; then
        wanted=${current%%=*}
        current=${current#*=}
    fi

    case $wanted in
    -C | --Ca | -P | --Port)
        mapfile -t choices < <(_ibps_ports "$1")
        case $wanted in
        -C | --Ca) choices=("${choices[@]%/*}") ;;
        *) choices=("${choices[@]##*/}") ;;
        esac
        ;;
    -z | --config | --diff | --node-name-map)
        compopt -o filenames 2>/dev/null
        mapfile -t choices < <(compgen -f -- "$current")
        ;;
    --baseline)
        compopt -o filenames 2>/dev/null
        mapfile -t choices < <(compgen -f -W none -- "$current")
        ;;
    --until) choices=(linkup active) ;;
    speed) choices=(sdr ddr qdr fdr10 fdr edr hdr ndr xdr max) ;;
    width) choices=(1x 2x 4x 8x 12x max) ;;
    '')
        if [[ $current == -* ]]; then
            choices=("${options[@]}")
        elif [[ $stage == operation ]]; then
            choices=("${states[@]}" "${settings[@]}" "${verbs[@]}")
        elif [[ $stage == port ]]; then
            choices=(all)
        elif [[ $stage == discover ]]; then
            choices=(check)
        elif [[ $stage == counters ]]; then
            choices=(clear)
        elif [[ $stage == target && ! $has_kind ]]; then
            mapfile -t choices < <(_ibps_ports "$1")
            choices+=("${choices[@]%/*}" all check list discover sm)
        fi
        ;;
    esac

    COMPREPLY=()
    for word in "${choices[@]}"; do
        if [[ $word == "$current"* ]]; then
            COMPREPLY+=("$word")
        fi
    done
}

complete -F _ibps ibps
