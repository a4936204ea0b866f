source "$(dirname "$0")/expect.sh"

adopt() {
  run 0 adopt
  has '^/index.html: 3 retries of 10s, fixed, mirrors \[\]$'
  echo '{"retries": 5, "backoff": "doubling", "mirrors": ["a,1", "b"]}' >fetch.json
  run 0 adopt --knobs_file=fetch.json
  has ': 5 retries of 10s, doubling, mirrors \[a,1 b\]$'
  APP_RETRIES=7 run 0 adopt --knobs_file=fetch.json
  has ': 7 retries'
  APP_RETRIES=7 run 0 adopt --knobs_file=fetch.json --retries=3
  has ': 3 retries'
  APP_RETRIES=7 run 0 adopt --knobs_file=fetch.json --retries=3 --knobs_explain=retries
  has '^retries = 3 from flag --retries$' 'hides 7 from variable APP_RETRIES$' \
    'hides 5 from file .*fetch.json, line 1$' 'hides 3 from default at .*fetcher.cc$'

  APP_TIMEOUT=90s run 0 adopt --knobs_file=fetch.json --knobs_print=json
  echo "$output" >dump.json
  run 0 adopt --knobs_file=dump.json
  has ': 5 retries of 1m30s, doubling, mirrors \[a,1 b\]$'
  APP_BACKOFF=random run 1 adopt
  has 'variable APP_BACKOFF: write fixed or doubling'
  run 1 adopt --help
  has '^Flags from .*fetcher.cc:$' '--retries=INT32 +How many' 'variable APP_RETRIES'
}

# each_request_keeps_its_own PROGRAM LINES_OF_THE_LOOP
each_request_keeps_its_own() {
  run 0 "$1"
  output=$(sort <<<"$output" | uniq -c)
  has '3 request a works for a$' '3 request b works for b$' '3 request c works for c$' \
    "$2 the loop works for nobody$"
  (($(wc -l <<<"$output") == 4)) || fail 'some work saw another tenant'
}
asio_server() { each_request_keeps_its_own asio_server 12; }
boost_fiber() { each_request_keeps_its_own boost_fiber 12; }

parallel_loops() {
  run 0 parallel_loops
  has '^TBB with Bind: 100$' '^OpenMP with a scope: 100$' '^OpenMP without: 50$'
}

gflags_server() {
  printf '%s\n' 'v: 1' 'minloglevel: 0' 'port: 81' 'app_threads: 2' >app.yaml
  run 0 gflags_server --knobs_file=app.yaml <<<$'work\nflags\nexplain v'
  has '^I.*working on port 81 with 2 threads$' '^I.*details$' '^port=81$' \
    '^app_threads=2$' '^v = 1 from file .*app.yaml, line 1'

  # The page sets both kinds of flag.
  run 0 gflags_server --knobs_file=app.yaml \
    <<<$'set v 0\nset app_threads 3\nset app_threads 0\nwork\nexplain v\nexplain app_threads'
  has 'with 3 threads$' '^v = 0 from code' '^app_threads = 3 from code at SetCommandLineOption' \
    '^W.*app_threads.*at least 1' '^refused$'
  lacks details

  # The file changes once the server has answered.
  mkfifo requests answers
  ${EMULATOR-} "$programs/gflags_server" --knobs_file=app.yaml <requests >answers 2>log &
  exec 3>requests 4<answers
  echo work explain v >&3
  read -r -u 4
  printf '%s\n' 'v: 0' 'minloglevel: 1' 'port: 82' 'app_threads: 2' >app.yaml
  echo reload work >&3
  exec 3>&-
  wait $!
  output=$(<log)
  [[ $(grep -c 'working on' log) == 1 ]] || fail 'glog did not follow the reload'
  has '^W.*port needs a restart$'

  run 1 gflags_server --help
  has '-app_threads \(Worker threads' '-port \(The port' '-knobs_check ' '-minloglevel '
  APP_port=0 run 1 gflags_server --knobs_check
  has 'port.*APP_port.*at least 1'
  APP_port=0 run 0 gflags_server --version
}

jax_style() {
  JAX_ENABLE_X64=1 run 0 jax_style --jax_summation=kahan
  has '^jax_enable_x64 = true from variable JAX_ENABLE_X64' \
    '^jax_summation = kahan from flag --jax_summation' \
    '^a million terms: 12.815510558$' '^in the other precision: 12.8155107' \
    '^jax_debug_nans = true from override at .*jax_style.cc' \
    '^on that thread: caught a NaN' '^in a scope with checks: caught an input' \
    '^elsewhere: -?nan' '^a small buffer: .*at least 16000000' \
    '^switching off: OK' '^switching on: FAILED_PRECONDITION'
  run 0 jax_style
  lacks '^a million terms: 12.8155'
}

request_server() {
  run 0 request_server power=2 '' power=3,terms=10 power=2,trace=on terms=100 \
    power=9 workers=1
  has '^\[power=2\] 338350$' '^\[\] 5050$' '^\[power=3,terms=10\] 3025$' \
    '^\[power=2,trace=on\] 338350 with sum_power=2, sum_trace=true$' \
    '^\[terms=100\] 5050$' '^\[power=9\] INVALID_ARGUMENT.*at most 4' \
    '^\[workers=1\] FAILED_PRECONDITION' '^computed 3 results$'
}

broker() {
  cp "$programs/broker.yaml" .
  run 1 broker --knobs_file=broker.yaml
  has 'broker_superuser.password: .*line 24.*"ADMIN_PASSWORD", which is not set'
  export ADMIN_PASSWORD=hunter2
  NODE_ID=3 run 0 broker --knobs_file=broker.yaml --broker_features=+quotas
  has '^node 3 ' '^internal listens on 127.0.0.1:9092$' '^external .*0.0.0.0:9093 with /etc/broker/tls.crt$' \
    '^joining broker-0.example.com:33145$' '^features: transactions, tiered_storage, quotas$' \
    '^plugin audit gets \{"sampleRate":0.1,"topics":\["orders","payments"\]\}$'
  run 0 broker --knobs_file=broker.yaml --knobs_print=text --knobs_print=html
  lacks hunter2

  sed 's/port: 9093/&\n      quic: true/' broker.yaml >next.yaml
  run 1 broker --knobs_file=next.yaml
  has 'broker_listeners\[1\]: .*line 13.*unknown field "quic"'
  run 0 broker --knobs_file=next.yaml --knobs_unknown=warn
  has 'skips an unknown field "quic"' '^external listens'
}

service() {
  save() { printf '%s\n' "${@:2}" >next && mv next "$1"; }
  # publish VERSION KEY TEXT swaps the directory's contents, as the kubelet does.
  publish() {
    mkdir -p "mount/..$1" && echo "$3" >"mount/..$1/$2"
    ln -s "..$1" mount/..next && mv -T mount/..next mount/..data
    rm -f mount/* && ln -s "..data/$2" "mount/$2"
  }
  start() {
    rm -f log
    SVC_TOKEN_FILE=token ${EMULATOR-} "$programs/service" --knobs_file=service.yaml \
      --knobs_file=mount --svc_watch_period="$1" 2>log &
    pid=$!
    trap 'kill -KILL $pid 2>/dev/null; rm -rf "$scratch"' EXIT
  }
  await() {
    for _ in {1..1200}; do
      grep -Eqs -- "$1" log && return
      sleep 0.05
    done
    output=$(<log) fail "no $1"
  }
  stop() { kill -TERM $pid && wait $pid && output=$(<log); }

  save service.yaml svc: '  port: 81' '  limits: {qps: 10}'
  save token hunter2
  publish 1 svc_log_level error
  start 10ms
  await '^serving on port 81 at 10 qps, logging error$'
  save service.yaml svc: '  port: 82' '  limits: {qps: 20}'
  await '^svc_limits_qps changed from 10 to 20 .*service.yaml, line 3, key "svc.limits.qps"'
  await '^svc_port needs a restart$'
  publish 2 svc-limits-qps 30
  await '^svc_limits_qps changed from 20 to 30 .*mount/svc-limits-qps'
  await '^svc_log_level changed from error to info .default'
  save token hunter2hunter2
  await '^connecting with a token of 14 characters$'
  await '^svc_token changed from <secret> to <secret>'
  save service.yaml svc: '  log: {level: loud}'
  await '^kept the old config: .*line 2, key "svc.log.level"'
  stop
  lacks hunter2

  save service.yaml 'svc_port: 82'
  start 1h
  await '^serving on port 82 at 30 qps'
  save service.yaml 'svc_log_level: debug'
  kill -HUP $pid
  await '^svc_log_level changed from info to debug'
  await '^svc_port needs a restart$'
  stop
  trap 'rm -rf "$scratch"' EXIT
}

greeting_test() {
  run 0 greeting_test --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=3
  has 'EndsWithTheName/greet_language_fr__greet_loudly_true' 'PASSED.* 7 tests'
}

trainer() {
  TRAIN_UPLOAD_KEY=hunter2 run 0 trainer --model_dir first --knobs_preset=quick \
    --train_rate=0.1
  has 'after 10 steps'
  local first=$output
  run 0 trainer --knobs_file=first/config.json --model_dir=second
  [[ $output == "$first" ]] || fail "the first run gave $first"
  cmp first/config.json second/config.json
  output=$(cat first/*)
  has '^\* train_steps +10 +preset quick' '^\* train_rate +0.1 +flag'
  lacks hunter2

  run 0 trainer --model_dir=third --process_index=1
  [[ ! -e third ]] || fail 'process 1 wrote a summary'
  run 1 trainer --knobs_file=first/config.json --knobs_preset quick
  has 'not both'
  run 1 trainer first/config.json
  has 'stray argument'
  run 0 trainer --knobs_print=json
  lacks weight
  run 1 trainer --helpfull
  has --train_steps 'quick: A smoke test'
}

launcher() {
  run 0 launcher --knobs_preset=cpu_test
  has '^prefill \[cpu=1\] generate \[cpu=1\] interleaved \[\]' '^XLA_FLAGS=.*count=2'
  run 0 launcher --knobs_preset=cpu_interleaved
  has 'interleaved \[cpu=1\] batch 1' '^XLA_FLAGS=.*count=1'
  XLA_FLAGS=--mine run 0 launcher --knobs_preset=interleaved
  has 'interleaved \[tpu=8\] batch 32' '^XLA_FLAGS=--mine$'
  run 0 launcher --serve_batch=64 --knobs_preset=disaggregated
  has '^prefill \[tpu=2 tpu=2\] generate \[tpu=4\] interleaved \[\] batch 64'
  run 1 launcher --knobs_preset=gpu
  has 'cpu_interleaved, cpu_test, disaggregated, interleaved'
}

gpu_host() {
  run 0 gpu_host
  has '^created: allocator=0 memory_fraction=0.75 preallocate=true visible_devices=all' \
    '^created: allocator=2 memory_fraction=0.5 preallocate=false visible_devices=0,3 node_id=0 num_nodes=4' \
    '^refused: .*allocator: .*default, platform, bfc, cuda_async' \
    '^memory_fraction: .*at most 1' 'did you mean node_id' '^num_nodes: .*at least 1' \
    '^1000 of 1000 kernels match'
}

"$1"
