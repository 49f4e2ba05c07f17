#!/usr/bin/env bash
# Installs what the window's and the browser's checks need, on Debian.
set -euo pipefail
wanted=(libgl1 libgl1-mesa-dri libx11-6 libxi6 libxkbcommon0 xvfb xauth xdotool x11-apps chromium)
command -v npm >/dev/null || wanted+=(nodejs npm)
if ! dpkg -s "${wanted[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${wanted[@]}"
fi
npm ci --no-audit --no-fund
