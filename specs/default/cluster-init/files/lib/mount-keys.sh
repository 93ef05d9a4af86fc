# shellcheck shell=bash
# What the amlfs.* keys ask to have mounted. People paste the portal's mount command or a line of fstab,
# whole or in part, into any of them, so each key is taken apart and the parts have to agree.
# Needs jetpack.sh and fstab.sh.

declare -A part=() part_key=() option_key=()
given_options=()

contradiction() {
    die "$1 says ${2@Q}, and $3 says ${4@Q}." "Keep one of them in the cluster's settings, then start the node again."
}

# The functions down to take_apart report on the key that is being read, $key, whose text is $value.
unreadable() {
    case $key in
        amlfs.mgs_ip) bad_key "$key" "$value" "the MGS IP address or the mount command from the Azure portal, or empty," "$1" ;;
        amlfs.mount_point) bad_key "$key" "$value" "an absolute path, such as /lustre," "$1" ;;
        amlfs.subdirectory) bad_key "$key" "$value" "a path inside the file system, without '..', ',' or ':'," "$1" ;;
        *) bad_key "$key" "$value" "a list of mount options, such as \"noatime,flock\"," "$1" ;;
    esac
}

# found NAME VALUE
found() {
    [[ ${part[$1]:-$2} == "$2" ]] || contradiction "${part_key[$1]}" "${part[$1]}" "$key" "$2"
    part[$1]=$2 part_key[$1]=$key
}

found_point() {
    [[ $1 == /* && $1 != *[[:cntrl:]]* ]] || unreadable "${1@Q} is not an absolute path"
    found point "$(real_point "$1")"
}

found_subdirectory() {
    [[ /$1/ != */../* && $1 != *[[:cntrl:],:]* ]] || unreadable "${1@Q} is not a directory that Lustre can mount"
    local path
    path=$(realpath -ms -- "/$1")
    [[ $path == / ]] || found subdirectory "$path"
}

# ADDRESS@NETWORK:/NAME/SUBDIRECTORY, or any piece of it.
found_source() {
    local nid=${1%%:*} path='' address network name octet='(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])'
    [[ $1 != *:* ]] || path=${1#*:}
    [[ $nid == *[@.]* ]] || nid=@$nid
    IFS=@ read -r address network <<<"${nid,,}"
    [[ $network =~ ^(tcp0?)?$ ]] || unreadable "Managed Lustre's network is tcp, not ${network@Q}"
    if [[ -n $address ]]; then
        [[ $address =~ ^$octet(\.$octet){3}$ ]] || unreadable "${address@Q} is not an IPv4 address"
        [[ $address != 1.0.0.1 ]] || unreadable "that is cyclecloud-amlfs's example, and belongs to a stranger"
        found address "$address"
    fi
    [[ -z $path || $path == /* ]] || unreadable "${path@Q} is not a file system's name, such as /lustrefs"
    IFS=/ read -r _ name _ <<<"$path"
    [[ -n $name ]] || return 0
    [[ $name =~ ^[A-Za-z0-9_-]{1,8}$ ]] || unreadable "${name@Q} is not a file system's name, such as lustrefs"
    found_subdirectory "${path#/"$name"}"
    [[ ${name,,} != lustrefs ]] || name=lustrefs
    found name "$name"
}

# Options that decide the same thing have the same topic.
option_topic() {
    case $1 in
        ro | rw) echo rw ;;
        localflock) echo flock ;;
        relatime | strictatime) echo atime ;;
        x-*) echo "$1" ;;
        *) set -- "${1#no}" && echo "${1%%=*}" ;;
    esac
}

found_options() {
    local list option earlier topic
    [[ $1 =~ ^[A-Za-z0-9_.=:@/+,\;-]*$ && $1 != [-=]* ]] || unreadable "${1@Q} is not a mount option"
    IFS=',;' read -ra list <<<"$1"
    for option in "${list[@]}"; do
        [[ -n $option ]] || continue
        topic=${option%%=*}
        option=${topic,,}${option#"$topic"}
        [[ -z ${option_key[$option]:-} ]] || continue
        for earlier in "${given_options[@]}"; do
            if [[ ${option_key[$earlier]} != "$key" && $(option_topic "$earlier") == "$(option_topic "$option")" ]]; then
                contradiction "${option_key[$earlier]}" "$earlier" "$key" "$option"
            fi
        done
        given_options+=("$option") option_key[$option]=$key
    done
}

# Reads the words of a mount command or a line of fstab. Quotes group words, and nothing is expanded.
take_apart() {
    local rest=${value//\\$'\n'/ } word expected='' typed=false
    local next="^[[:space:]]*(\"([^\"]*)\"|'([^']*)'|([^[:space:]]+))(.*)$"
    [[ ${value,,} != lustre ]] || unreadable "that is only the file system's type"
    # A word processor turns an option's hyphen into a dash.
    rest=$(printf %s "$rest" | sed -E 's/[[:space:]]*,[[:space:]]*/,/g; s/(^| )\xe2\x80[\x93\x94]/\1-/g')
    while [[ $rest =~ $next ]]; do
        word=${BASH_REMATCH[2]}${BASH_REMATCH[3]}${BASH_REMATCH[4]} rest=${BASH_REMATCH[5]}
        case $expected:${word,,} in
            *:lustre | :-tlustre | :--types=lustre) typed=true ;;
            type:*) unreadable "the type is ${word@Q}, not lustre" ;;
            options:*) found_options "$word" ;;
            :-t | :--types) expected='type' && continue ;;
            :-o | :--options) expected=options && continue ;;
            :--options=*) found_options "${word#*=}" ;;
            :-o*) found_options "${word:2}" ;;
            : | :\$ | :sudo | :mount | :/bin/mount | :/usr/bin/mount | :[012]) ;;
            # The portal and Microsoft's pages leave the mount point for the reader to fill in.
            :/\<*\> | :\</*\> | :\<*path\> | :\<*point\>) [[ $key != amlfs.mount_point ]] || unreadable "$word is a placeholder" ;;
            :\<*) unreadable "it still has a placeholder" ;;
            :/*) found_point "$(unescape "$word")" ;;
            :*=*) found_options "$word" ;;
            :*@* | :*:* | :[0-9]*.*) found_source "$(unescape "$word")" ;;
            :lustrefs) found name lustrefs ;;
            :*,* | :noatime | :flock) found_options "$word" ;;
            *)
                # Anywhere else a lone word is more likely a host's name or a relative path.
                [[ $key == amlfs.mount_options ]] || $typed || unreadable "${word@Q} is no part of a mount command"
                found_options "$word"
                ;;
        esac
        expected=''
    done
    [[ -z $expected ]] || unreadable "it ends before the $expected"
}

read_mount_key() {
    local key=$1 value=$2 address='[0-9]\.[0-9]+(@[a-z0-9]*:|@tcp|:/)' command='(^|[[:space:]])(-[ot]|lustre)[[:space:]]+[^[:space:]]'
    ((${#value} <= 4096)) || die "$key is longer than 4096 characters." "Correct it in the cluster's settings."
    # A path may have spaces in it, so a key that holds only a path is not split into words.
    if [[ -z $value ]]; then
        return
    elif [[ ${value,,} =~ $address || ${value,,} =~ $command ]]; then
        take_apart
    elif [[ $key == amlfs.mount_point && $value == /* && $value != /\<*\> ]]; then
        found_point "$value"
    elif [[ $key != amlfs.subdirectory ]]; then
        take_apart
    elif [[ ${value,,} =~ ^((@?tcp0?)?:)?/?lustrefs(/|$) ]]; then
        found_source ":/lustrefs/${value:${#BASH_REMATCH[0]}}"
    else
        found_subdirectory "$value"
    fi
}

# need_mount WHAT_IS_SKIPPED: sets address, source, options, and point if a key names one. Ends the script
# if this project is not asked to mount anything.
# shellcheck disable=SC2034
need_mount() {
    local name names=(mgs_ip mount_point subdirectory mount_options) text
    local -A texts
    for name in "${names[@]}"; do
        read_key text "amlfs.$name"
        texts[$name]=$text
    done
    if [[ -z ${texts[mgs_ip]} && ! ${texts[*]} =~ [0-9](\.[0-9]+){3}[@:] ]]; then
        say "amlfs.mgs_ip is not set, so $1. The agent guards whatever Lustre mounts the node has."
        exit 0
    fi
    for name in "${names[@]}"; do
        read_mount_key "amlfs.$name" "${texts[$name]}"
    done
    address=${part[address]:-} point=${part[point]:-}
    [[ -n $address ]] || key=amlfs.mgs_ip value=${texts[mgs_ip]} unreadable "it has no address"
    source=$address@tcp:/${part[name]:-lustrefs}${part[subdirectory]:-}
    options=$(IFS=, && echo "${given_options[*]:-noatime,flock}")
    case ${point:-unset}/ in
        // | /bin/* | /boot/* | /dev/* | /etc/* | /lib/* | /lib64/* | /proc/* | /run/* | /sbin/* | /sys/* | /usr/* | \
            /opt/ | /opt/cycle/* | /opt/lustre-guard/* | /mnt/ | /root/ | /tmp/ | /var/)
            key=${part_key[point]} value=${texts[${part_key[point]#*.}]} unreadable "the system needs $point"
            ;;
    esac
}
