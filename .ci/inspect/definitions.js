// Checks messages against the protocol's own definitions.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';

export const protocol = createRequire(import.meta.url)('devtools-protocol/json/js_protocol.json');

function find(kind, domain, name) {
  const found = protocol.domains.find(it => it.domain === domain)?.[kind].find(it => (it.name ?? it.id) === name);
  assert(found, `${domain}.${name} is not defined`);
  return found;
}

function checkFields(value, fields = [], domain, path) {
  for (const key of Object.keys(value)) assert(fields.some(it => it.name === key), `${path}.${key} is not defined`);
  for (const field of fields) {
    if (field.name in value) check(value[field.name], field, domain, `${path}.${field.name}`);
    else assert(field.optional, `${path}.${field.name} is missing`);
  }
}

function check(value, type, domain, path) {
  if (type.$ref) {
    const [name, home = domain] = type.$ref.split('.').reverse();
    return check(value, find('types', home, name), home, path);
  }
  const fits = { any: () => true, array: Array.isArray, integer: Number.isInteger }[type.type];
  assert(fits ? fits(value) : typeof value === type.type, `${path} is no ${type.type}`);
  assert(type.enum?.includes(value) ?? true, `${path} cannot be ${value}`);
  if (type.items) value.forEach(item => check(item, type.items, domain, `${path}[]`));
  if (type.properties) checkFields(value, type.properties, domain, path);
}

export function checkResult(method, result) {
  const [domain, name] = method.split('.');
  checkFields(result, find('commands', domain, name).returns, domain, method);
}

export function checkEvent({ method, params }) {
  const [domain, name] = method.split('.');
  checkFields(params, find('events', domain, name).parameters, domain, method);
}
