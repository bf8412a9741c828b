export * from "./browser.js";
export { verifyWebhook, WebhookError, type Webhook } from "./webhook.js";
