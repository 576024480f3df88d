// Lays out the server's OpenAPI description.

import { $, element } from "./dom.js";
import { get } from "./server.js";

const api = await get("openapi.json");
const resolved = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema);

function typeOf(schema) {
  if (schema.$ref) return resolved(schema).title;
  if (schema.anyOf) return schema.anyOf.map(typeOf).filter((name) => name !== "null").join(" or ");
  if (schema.contentMediaType || schema.format === "binary") return "file";
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? schema.prefixItems[0])}`;
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`;
  return schema.enum?.join(" or ") ?? schema.type;
}

function fieldsOf({ properties, required = [] }, isRequest) {
  const rows = Object.entries(properties).flatMap(([name, field]) => {
    const need = required.includes(name) ? "required" : field.default != null && `${field.default} unless given`;
    const facts = [typeOf(field), isRequest && need].filter(Boolean).join(", ");
    return [element("dt", "", element("code", "", name)), element("dd", "", element("span", "note", facts), " ", field.description ?? "")];
  });
  return element("dl", "", ...rows);
}

function cardOf(path, method, { description = "", requestBody, responses }) {
  const card = element("section", "card", element("h2", "", `${method.toUpperCase()} ${path}`), element("p", "", description));
  const form = requestBody && resolved(requestBody.content["multipart/form-data"].schema);
  if (form) {
    const shown = Object.entries(form.properties).filter(([, field]) => field.examples);
    const fields = ["-F image=@sign.jpg", ...shown.map(([name, field]) => `-F '${name}=${field.examples[0]}'`)];
    card.append(element("pre", "", ["curl", ...fields, new URL(`.${path}`, location)].join(" ")), fieldsOf(form, true));
  }
  const answers = Object.entries(responses).map(([status, { description, content }]) =>
    element("li", "", `${status}: ${status === "200" ? typeOf(content["application/json"].schema) : description}`),
  );
  card.append(element("ul", "note", ...answers));
  return card;
}

const routes = Object.entries(api.paths).flatMap(([path, methods]) => Object.entries(methods).map((each) => cardOf(path, ...each)));
const answers = Object.values(api.components.schemas).filter(({ title }) => !title.startsWith("Body_"));
$("routes").append(...routes, ...answers.map((schema) => element("section", "card", element("h2", "", schema.title), fieldsOf(schema, false))));
