# shellcheck shell=bash disable=SC2154  # ci/bench sets the variables.
# The parts of ci/bench that time the work on recordings.

# milliseconds RUNS COMMAND: the median, or nothing if it fails.
milliseconds() {
  hyperfine -N --runs "$1" --export-json times.json "$2" &>/dev/null || return 0
  jq '.results[0].median * 1000' times.json
}

# timed COMMAND...: of the fastest. Each runs once, and that one again for about two seconds.
timed() {
  local command time best
  best=$(for command in "$@"; do
    time=$(milliseconds 1 "$command")
    [[ -z $time ]] || echo "$time $command"
  done | sort -g | sed -n 1p)
  [[ -n $best ]] || die "none of these works: $*"
  time=${best%% *}
  local runs=$((2000 / (${time%.*} + 1)))
  ((runs < 2)) || time=$(milliseconds $((runs < 15 ? runs : 15)) "${best#* }")
  echo "$time"
}

# by_perf ARGUMENTS...: the time of the fastest perf, with the fastest of these.
by_perf() {
  local perf arguments commands=()
  for perf in "${perfs[@]}"; do
    for arguments in "$@"; do commands+=("$perf $arguments"); done
  done
  timed "${commands[@]}"
}

as_time() { awk -v time="$1" 'BEGIN { printf time < 9.95 ? "%.1f ms" : "%.0f ms", time }'; }

peak_memory() {
  # shellcheck disable=SC2086  # A command and its arguments.
  /usr/bin/time -f %M -o memory $1 &>/dev/null
  echo "$((($(<memory) + 512) / 1024)) MiB"
}

# versus TITLE COMMAND PEER PEER'S-TIME [LAST COLUMNS]
versus() {
  local ours
  ours=$(timed "$2")
  echo "| $1 | $3 | $(as_time "$ours") | $(as_time "$4") | $(ratio "$4" "$ours") | $(peak_memory "$2") |${5:-}"
}

# A perf that gives up early would look fast.
require_read() {
  local perf ours theirs
  ours=$(perfref stats --json "$1" | jq .samples)
  for perf in "${perfs[@]}"; do
    theirs=$("$perf" report --stats -i "$1" | awk '$1 == "SAMPLE" && !seen++ { print $3 }')
    [[ $theirs == "$ours" ]] || die "$perf reads $theirs of $ours samples in $1"
  done
}

# record FILE SAMPLES RECORDER...
record() {
  [[ -e $1 ]] || env -i "${@:3}" -g -e page-faults:u -c 1 -o "$1" -- ./workload faults "$2"
}

make_recordings() {
  local by_perf=("${perfs[0]}" "${quiet_perf[@]}" -m 64M)
  record plain "$samples" "${by_perf[@]}"
  record stream "$samples" "${by_perf[@]}" -z
  record frames "$samples" "$(command -v perfref)" record -q -z
  record part $((samples / 20)) "${by_perf[@]}"
  record small 1 "${by_perf[@]}"
  sync
}

bench_goals() {
  local file row
  make_recordings
  perfref-bench write usual $((10 * megabytes)) huge
  sync
  heading work perf perfref "perf's time" ratio "peak memory" goal "\`cat\`"
  for row in 'plain:plain:3x' "stream:perf's zstd stream:2.2x" 'frames:our zstd frames:3.5x' \
    'small:a small file:2x' 'huge:plain, ten times the size:3x'; do
    file=${row%%:*}
    row=${row#*:}
    require_read "$file"
    versus "\`check\`, ${row%:*}" "perfref check $file" "\`report --stats\`" \
      "$(by_perf "report --stats -i $file")" " ${row#*:} | $(as_time "$(timed "cat $file")") |"
  done
  versus "\`stats\`, ten times the size" 'perfref stats huge' "\`report --stats\`" \
    "$(by_perf 'report --stats -i huge')" ' 2x | |'
  rm huge
  versus 'The library, in time order' 'perfref-bench sort plain' "\`script -F time\`" \
    "$(by_perf 'script -F time -i plain')" ' 5x | |'
  versus "\`dump\`, a twentieth of the size" 'perfref dump part' "\`script\`, \`data convert\`" \
    "$(by_perf 'script -i part' 'data convert -f -i part --to-json /dev/null')" ' 4x | |'
  versus "\`convert\`" 'perfref convert plain -o out' "\`inject\`" "$(by_perf 'inject -i plain -o out')" ' 2x | |'
}

# make_shape SHAPE MEGABYTES
make_shape() {
  rm -rf shape
  case $1 in
    pipe | big-endian)
      perfref-bench write usual "$2" usual
      local form=(--layout pipe)
      [[ $1 == pipe ]] || form=(--endian big)
      perfref convert usual "${form[@]}" -o shape >/dev/null
      rm usual
      ;;
    *) perfref-bench write "$1" "$2" shape ;;
  esac
  sync
}

bench_shapes() {
  local shape counting command cells
  heading shape "\`report --stats\`" "\`check\`" "\`stats\`" library mapped "\`cat\`" "in time order" "\`dump\`" "\`convert\`"
  for shape in tiny deep stacks branches tasks attrs streams big-endian pipe; do
    make_shape "$shape" "$megabytes"
    [[ $shape == pipe ]] || require_read shape
    counting=$(by_perf 'report --stats -i shape')
    cells=("$(as_time "$counting")")
    for command in 'perfref check shape' 'perfref stats shape' 'perfref-bench '{read,map}' shape' \
      "cat $(find shape -type f -printf '%p ')"; do
      cells+=("$(ratio "$counting" "$(timed "$command")")")
    done
    make_shape "$shape" $((megabytes / 25 + 1))
    cells+=("$(ratio "$(by_perf 'script -F time -i shape')" "$(timed 'perfref-bench sort shape')")"
      "$(ratio "$(by_perf 'script -i shape')" "$(timed 'perfref dump shape')")"
      "$(ratio "$(by_perf 'inject -i shape -o out')" "$(timed 'perfref convert shape --layout file -o out')")")
    printf '|' && printf ' %s |' "$shape" "${cells[@]}" && echo
  done
}

# beside TITLE COMMAND FLOOR
beside() { versus "$1" "$2" "\`${3%% *}\`" "$(timed "$3")"; }

bench_commands() {
  make_recordings
  zstd -q -f -1 plain -o plain.zst
  perfref dump part >part.jsonl
  perfref convert plain --compress zstd -o packed >/dev/null
  heading work floor perfref "floor's time" ratio "peak memory"
  beside "\`convert\`" 'perfref convert plain -o out' 'cp --reflink=never plain out'
  beside "\`convert\`, compressing" 'perfref convert plain --compress zstd -o out' 'zstd -qf -1 -T2 plain -o out'
  beside "\`convert\`, decompressing" 'perfref convert packed --compress none -o out' 'zstd -qfd plain.zst -o out'
  beside "\`stats\`, our zstd frames" 'perfref stats packed' 'zstd -qt plain.zst'
  beside "\`repair\`" 'perfref repair plain -o out' 'cp --reflink=never plain out'
  beside "\`diff\`" 'perfref diff plain packed' 'zstd -qt plain.zst'
  beside "\`assemble\`, a twentieth of the size" 'perfref assemble part.jsonl -o out' 'jq empty part.jsonl'
  beside "\`explain\`" 'perfref explain' true
  beside "\`perfref-fuzz generate\`" 'perfref-fuzz generate --seed 1 -o out' true
  heading work time
  local command
  for command in 'perfref-conform vectors -o vectors' 'perfref-conform '{reader,writer,recorder}' --adapter perfref' \
    'perfref-fuzz run --runs 1000 --seed 1 --no-count -o finds -- true'; do
    echo "| \`${command%% -*}\` | $(as_time "$(milliseconds 1 "$command")") |"
  done
}
