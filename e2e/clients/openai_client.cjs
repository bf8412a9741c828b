// Drives OpenAI's Node client for the tests: a line of JSON in, and lines of JSON out until one is done.
const readline = require("node:readline");
const { OpenAI, APIError } = require("openai");

const say = (line) => console.log(JSON.stringify(line));

async function obey(client, { body, stream }) {
  if (!body) {
    const models = await client.models.list();
    return say({ done: true, text: models.data.map((model) => model.id).join(" ") });
  }
  const { choices, usage, callyard } = stream
    ? await client.chat.completions.stream(body).on("content", (text) => say({ text })).finalChatCompletion()
    : await client.chat.completions.create(body);
  const { message } = choices[0];
  say({ done: true, text: message.content, message, tokens: usage?.total_tokens, callyard });
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const order = JSON.parse(line);
    try {
      await obey(new OpenAI({ baseURL: order.url, apiKey: order.key }), order);
    } catch (error) {
      if (!(error instanceof APIError)) throw error;
      say({ done: true, text: error.message, code: error.code, status: error.status });
    }
  }
}

main();
