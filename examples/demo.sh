#!/usr/bin/env bash
# Builds sqlbridge, then pipes an MCP session through it to the demo shop database.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

install_build_packages
install_packages jq jq
build "$ROOT/build"

session=$ROOT/examples/sessions/demo.jsonl
# Calls overlap and may be answered in any order, so each answer is shown under its request.
"$ROOT/build/sqlbridge" --demo <"$session" | jq --raw-output --slurp --slurpfile sent "$session" '
  INDEX(.id) as $answers
  | $sent[] | select(.id) | $answers[.id | tostring] as $answer
  | "\n--> \(.params.name // .method) \(.params.arguments // "" | tostring)",
    ($answer.result | if . == null then error("no result: \($answer)")
      elif .content then .content[].text
      elif .tools then [.tools[].name] | join(", ")
      else .serverInfo // . | tojson end)'

cat <<END

Now ask your own database, or connect an AI client to it:
  build/sqlbridge query --db postgres://reader@localhost/shop 'SELECT now()'
  build/sqlbridge setup claude-desktop --db postgres://reader@localhost/shop
END
