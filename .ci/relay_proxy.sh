#!/usr/bin/env bash
# Runs the nginx configuration of docs/relay.md on loopback, with a throw-away certificate authority, in
# front of two relays, and plays through it over wss. It needs nginx and openssl.
set -euo pipefail
cd "$(dirname "$0")/.."
# The command that builds and runs venus-relay's tests. It builds the relay too.
read -ra tests <<<"${RELAY_TESTS:-cargo test --workspace --test relay}"
PATH=$PATH:/usr/sbin
scratch=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

"${tests[@]}" --quiet --no-run

# soon COMMAND...: waits up to 10 seconds for the command to succeed.
soon() {
  for _ in {1..100}; do
    if "$@"; then return; fi
    sleep 0.1
  done
  echo "waited in vain for: $*" >&2
  return 1
}

relays=()
for name in first second; do
  "${CARGO_TARGET_DIR:-target}/debug/venus-relay" --bind 127.0.0.1:0 --behind-proxy >"$scratch/$name" &
  started+=($!)
  soon grep -qs ws:// "$scratch/$name"
  relays+=("$(sed -n 's|.*ws://||p' "$scratch/$name")")
done

certify() {
  openssl req -x509 -days 1 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 "$@" 2>"$scratch/said" ||
    { cat "$scratch/said"; return 1; }
}
certify -subj /CN=authority -keyout "$scratch/authority.key" -out "$scratch/authority.pem"
certify -subj /CN=localhost -keyout "$scratch/privkey.pem" -out "$scratch/fullchain.pem" \
  -CA "$scratch/authority.pem" -CAkey "$scratch/authority.key" \
  -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE

# nginx can't pick a port, so a relay finds a free one.
"${CARGO_TARGET_DIR:-target}/debug/venus-relay" --bind 127.0.0.1:0 >"$scratch/spare" &
spare=$!
soon grep -qs ws:// "$scratch/spare"
kill $spare
wait $spare || true
port=$(sed -n 's/.*://p' "$scratch/spare")

sed -n '/^```nginx/,/^```$/{/^```/!p}' docs/relay.md | sed \
  -e "s|127.0.0.1:7001|${relays[0]}|; s|127.0.0.1:7002|${relays[1]}|" \
  -e "s|listen 443|listen 127.0.0.1:$port|; s|play.example.com|localhost|; s|/etc/ssl/play|$scratch|" \
  >"$scratch/page.conf"
if grep -E '^ *(listen|server) [^{]' "$scratch/page.conf" | grep -vF -e "127.0.0.1:$port " "${relays[@]/#/-e}"; then
  echo "docs/relay.md has an address that this script doesn't replace"
  exit 1
fi
cat >"$scratch/nginx.conf" <<CONF
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  $(printf '%s_temp_path temp; ' client_body proxy fastcgi uwsgi scgi)
  include page.conf;
}
CONF
nginx -p "$scratch" -c nginx.conf -e stderr &
started+=($!)
# nginx writes this once it listens.
soon test -s "$scratch/nginx.pid"

SSL_CERT_FILE=$scratch/authority.pem RELAY_PROXY=wss://localhost:$port RELAYS=${relays[*]/#/ws://} \
  "${tests[@]}" --quiet -- --ignored --nocapture behind_nginx | tee "$scratch/said"
grep -q 'rooms on each relay' "$scratch/said"
