// Reads a JSON list of texts, and prints what each of teamai's two parsers makes of each.
const yaml = require("yaml");
const jsYaml = require("js-yaml");

// As in teamlint's nodes, a date has no JSON value. Nor has a number that is not finite.
function plain(key, value) {
  return this[key] instanceof Date ? null : value;
}

function attempt(parse) {
  try {
    return { data: JSON.parse(JSON.stringify(parse() ?? null, plain)) };
  } catch {
    return "refused";
  }
}

const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(
  JSON.stringify({
    yaml: texts.map((text) => attempt(() => yaml.parse(text, { logLevel: "error" }))),
    frontmatter: texts.map((text) => attempt(() => jsYaml.safeLoad(text))),
  }),
);
