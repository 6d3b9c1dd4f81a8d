#!/bin/bash
# Has apt download from a published repository. published.sh has the arguments.
# shellcheck source-path=SCRIPTDIR source=published.sh
source /rocpack/scripts/published.sh

mkdir -p "$STATE"/{lists,archives}/partial
trust=${key:+signed-by=$key}
echo "deb [${trust:-trusted=yes}] ${url/#file:/copy:} ${suite:-./}" >"$STATE/sources.list"
options=(
  -q -c /rocpack/session/apt.conf -o APT::Sandbox::User=root -o Acquire::Languages=none
  -o Dir::Etc::SourceList="$STATE/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::status=/dev/null
  -o Dir::State::Lists="$STATE/lists" -o Dir::Cache="$STATE"
)

logged apt-get "${options[@]}" update --error-on=any || blame "apt rejects the repository" 'does not have a Release file'
apt-cache "${options[@]}" pkgnames >"$STATE/available"
choose_names
mapfile -t wanted < <(apt-cache "${options[@]}" depends --recurse --important "${names[@]}" | grep -xFf "$STATE/available")
cd /rocpack/pool/.
logged apt-get "${options[@]}" download "${wanted[@]}" || blame "apt cannot download a package"
