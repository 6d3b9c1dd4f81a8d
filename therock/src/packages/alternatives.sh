# shellcheck shell=sh disable=SC2154 # The lines before these set the variables.
# Calls its argument with each link, the name of its alternative, and what it points at.
each_link() {
    if [ "$links_folders" = yes ]; then
        "$1" /opt/rocm/core core "$prefix"
        "$1" "/opt/rocm/core-$major" "core-$major" "$prefix"
        for folder in bin lib include llvm amdgcn libexec share; do
            "$1" "/opt/rocm/$folder" "rocm-$folder" "$prefix/$folder"
        done
    fi
    for program in $programs; do
        "$1" "/usr/bin/$program" "$program" "$prefix/bin/$program"
    done
}

# A file or folder in a link's place belongs to something else, such as an older ROCm.
add_link() {
    if [ -e "$3" ] && { [ -L "$1" ] || [ ! -e "$1" ]; } && [ "$1" != "$3" ]; then
        mkdir -p "${1%/*}"
        update-alternatives --install "$1" "$2" "$3" "$priority" || echo "$package: cannot link $1" >&2
    fi
}

remove_link() {
    update-alternatives --remove "$2" "$3" >/dev/null 2>&1 || :
}

# The priority is TheRock's: the higher rank wins, and then the later installation.
register() {
    priority=$((rank * 1000000 + ($(date +%s) - 1600000000) / 60))
    [ "$priority" -le 2147483647 ] || priority=2147483647
    mkdir -p "$users"
    : >"$users/$package"
    each_link add_link
}

# The packages for each GPU share the links, which go with the last of them.
unregister() {
    rm -f "$users/$package"
    if rmdir "$users" 2>/dev/null; then
        each_link remove_link
        rmdir "${users%/*}" /opt/rocm 2>/dev/null || :
    fi
}

command -v update-alternatives >/dev/null || exit 0
