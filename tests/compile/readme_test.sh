source "$(dirname "$0")/../expect.sh"

readme() {
  APP_MODE=fast run 0 readme --app_threads=8
  has '^fast on 8 threads$' '^fast on 1 threads$'
}

"$1"
