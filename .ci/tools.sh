#!/usr/bin/env bash
# Installs what the checks of windows, browsers and the relay need, on Debian.
set -euo pipefail
wanted=(pkg-config libasound2-dev libudev-dev chromium)
wanted+=(libegl1 libgl1 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers)
wanted+=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
wanted+=(xvfb xauth openbox xdotool x11-apps x11-utils x11-xkb-utils)
# For tmxrasterizer, which maps are compared with.
wanted+=(tiled)
# For the proxy in front of the relays.
wanted+=(nginx-light openssl)
command -v npm >/dev/null || wanted+=(nodejs npm)
if ! dpkg -s "${wanted[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${wanted[@]}"
fi
npm ci --no-audit --no-fund
