#!/bin/sh
# build.sh CASE FLAGS PLUGIN: builds ./program from a case's main.c or main.cpp, a library without
# the plugin from its plain.c, and a module from its module.c. Its track.txt goes to the plugin.
# No link names the plugin.
# shellcheck disable=SC2086 # flags are lists of words
set -eu
folder=$(dirname "$0")/$1 flags="-O2 -pthread -fchecking -I$PROGRAMS $2" plugin=$3 libraries=

if [ -n "$plugin" ] && [ -e "$folder/track.txt" ]; then
    plugin="$plugin -fplugin-arg-profplug-track=$folder/track.txt"
fi
if [ -e "$folder/plain.c" ]; then
    $CC $flags -fPIC -shared "$folder/plain.c" -o libplain.so
    libraries="-L. -lplain -Wl,-rpath,\$ORIGIN"
fi
if [ -e "$folder/module.c" ]; then
    $CC $flags $plugin -fPIC -c "$folder/module.c"
    $CC $flags -shared module.o -o module.so
fi
if [ -e "$folder/main.c" ]; then driver=$CC; else driver=$CXX; fi
$driver $flags $plugin -c "$folder"/main.c*
$driver $flags main.o $libraries -lm -o program
