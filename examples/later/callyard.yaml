strict: true

policies:
  - {tools: [transfer], when: args.eur <= 100, action: allow}

triggers:
  rent: {cron: "0 9 1 * *", time_zone: Europe/Berlin, call: transfer, args: {eur: 80}}
  bounty:
    webhook: {verify: github, secret: "${HOOK_SECRET:-example}"}
    when: body.action == "closed"
    call: transfer
    args: {eur: 25}
    user: "{{ body.sender.login }}"
