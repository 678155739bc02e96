# shellcheck shell=bash disable=SC2154  # ci/bench sets the variables.
# The part of ci/bench that measures the recorder. The rows without privileges need root.

count_samples() { { perfref stats --json "$1" 2>/dev/null || true; } | jq .samples; }
least() { sort -g | sed -n 1p; }

# burst COMMAND...: the percentage that is lost, and the workload's seconds. The median of three.
burst() {
  local seconds count=200000
  for _ in 1 2 3; do
    rm -rf open/*
    seconds=$(env -i "$@" -z -e page-faults:u -c 1 --call-graph dwarf --user-callchains -o open/burst \
      -- ./workload burst $count 2>/dev/null) || continue
    awk -v kept="$(count_samples open/burst)" -v all=$count -v seconds="$seconds" \
      'BEGIN { printf "%.1f %s\n", kept < all ? 100 * (1 - kept / all) : 0, seconds }'
  done | sort -g | sed -n 2p
}

# burst_row TITLE PERF'S-FLAGS [PREFIX...]
burst_row() {
  local perf ours theirs flags
  read -ra flags <<<"$2"
  read -ra ours < <(burst "${@:3}" ./perfref record -q)
  read -ra theirs < <(for perf in "${perfs[@]}"; do burst "${@:3}" "$perf" "${quiet_perf[@]}" "${flags[@]}"; done | least)
  echo "| $1 | ${ours[0]}% | $(ratio "${ours[1]}" "$alone") | ${theirs[0]}% | $(ratio "${theirs[1]}" "$alone") |"
}

# cost WORKLOAD COMMAND...: its own CPU milliseconds, its peak MiB, the bytes for each sample, and
# the samples.
cost() {
  local seconds kib work
  read -ra work <<<"$1"
  rm -f cost.data
  read -r seconds kib < <(env -i ./perfref-bench cost "${@:2}" -g -z -o cost.data -- ./workload "${work[@]}" | tail -n 1)
  awk -v seconds="$seconds" -v kib="$kib" -v size="$(stat -c %s cost.data)" -v count="$(count_samples cost.data)" \
    'BEGIN { printf "%.0f %.1f %.2f %d\n", 1000 * seconds, kib / 1024, size / count, count }'
}

# cost_rows TITLE WORKLOAD FLAG...: against the best of the perfs in each respect.
cost_rows() {
  local perf ours column=0 what best
  read -ra ours < <(cost "$2" ./perfref record -q "${@:3}")
  for perf in "${perfs[@]}"; do cost "$2" "$perf" "${quiet_perf[@]}" "${@:3}"; done >costs
  for what in 'CPU time, ms' 'peak memory, MiB' 'bytes for each sample'; do
    column=$((column + 1))
    best=$(cut -d' ' -f"$column" costs | least)
    awk -v title="$1: $what" -v ours="${ours[column - 1]}" -v best="$best" \
      'BEGIN { printf "| %s | %s | %s | %.0f%% |\n", title, ours, best, 100 * ours / best }'
  done
  echo "| $1: samples kept | ${ours[3]} | $(cut -d' ' -f4 costs | sort -g | tail -n 1) | |"
}

bench_recording() {
  cp "$root"/build/release/bin/perfref{,-bench} .
  mkdir -p open
  chmod 755 . && chmod 777 open
  alone=$(for _ in 1 2 3; do ./workload burst 200000; done | sort -g | sed -n 2p)
  heading "a burst of stack dumps" "perfref loses" slowdown "perf loses" slowdown
  burst_row 'At the defaults' ''
  burst_row "perf with \`--threads -r 1\`" '--threads -r 1'
  # It may still read the other perfs, wherever they are.
  ((EUID != 0)) || burst_row 'Without privileges' '' "$(command -v setpriv)" --reuid 65534 --regid 65534 \
    --clear-groups --{inh,ambient}-caps=+dac_read_search

  heading "\`record -g -z\`" perfref perf share
  cost_rows '10 s at 4 kHz' 'spin 10000' -e cpu-clock
  cost_rows 'Every page fault' "burst $samples" -e page-faults:u -c 1
  echo
  echo "Unrecorded, that workload takes $samples faults in $(./workload burst "$samples") s."

  heading work perf perfref "perf's time" ratio "peak memory"
  versus "\`record -- true\`" 'perfref record -q -o true.data -- true' "\`record\`" \
    "$(by_perf "${quiet_perf[*]} -o true.data -- true")"
  echo
  perfref-bench close
}
