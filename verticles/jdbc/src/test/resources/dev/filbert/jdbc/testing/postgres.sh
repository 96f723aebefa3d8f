# Runs a new PostgreSQL on loopback, says "ready", and removes it when this script's input ends.
# The arguments are the folder of its programs, a port, a password, and options for the server.
bin=$1 port=$2 password=$3 options=$4
folder=$(mktemp -d /tmp/filbert-postgres-XXXXXX) && cd "$folder" || exit
echo "$password" >password
as=
if [ "$(id -u)" = 0 ]; then
  # PostgreSQL refuses to run as root.
  as='setpriv --reuid=65534 --regid=65534 --clear-groups'
  chown -R 65534 .
fi
trap '$as "$bin/pg_ctl" -D data -s -m immediate stop; cd /; rm -rf "$folder"' EXIT
trap '' HUP INT PIPE
$as "$bin/initdb" -D data -U filbert --pwfile password -A password -E UTF8 --no-locale -N >log 2>&1 &&
  $as "$bin/pg_ctl" -D data -s -w -o "-p $port -h 127.0.0.1 -k '' $options" start </dev/null >>log 2>&1 ||
  { cat log; exit 1; }
echo ready
read -r _
