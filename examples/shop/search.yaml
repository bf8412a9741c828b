strict: true

agents:
  clerk:
    instructions: You help the customers of a shoe shop. First call find_tools, and then call the tool that it has found.
    tools: [find_tools, "*"]
    pinned_tools: [find_customer]
