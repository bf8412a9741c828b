const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { languageOptions: { globals: { Buffer: "readonly", console: "readonly", process: "readonly" } } },
  { files: ["orchestration/internal/console/assets/*.js"], languageOptions: { globals: globals.browser } },
];
