strict: true

tools:
  - name: transfer
    description: Send money to a bank account. The bank reports the outcome later.
    parameters: {type: object, required: [eur], properties: {eur: {type: number, description: How much to send.}}}
    callback: {expires: 72h}
    # A stand-in for the bank, which only notes where to report.
    command: [sh, -c, 'echo "$CALLYARD_CALLBACK" > .callyard/callback.txt']
    dir: ${PWD}
    failure_codes: []
