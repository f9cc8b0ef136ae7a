//! The manual says what the code does.

use std::fmt::Write;

use serde_json::Value;

use crate::kept::{assert_current, root};
use crate::scenes::load;

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| root().join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            assert!(
                target.is_empty() || path.with_file_name(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}

/// A snippet may name files, ids and signals that its page leaves out, but each key and value must be real.
#[test]
fn every_scene_snippet_is_read_without_a_mistake() {
    let keys = twinstep_sim::schema()["properties"].clone();
    let is_left_out = |message: &str| {
        message.starts_with("file not found")
            || message.starts_with("unknown tag")
            || (message.starts_with("no ") && message.contains(" named `"))
    };
    let (mut scenes, mut mistakes) = (0, String::new());
    for (path, page) in pages() {
        for snippet in page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let first_key =
                snippet.lines().find(|line| !line.starts_with('#')).and_then(|line| line.split(':').next());
            if first_key.is_none_or(|key| keys.get(key).is_none()) {
                continue;
            }
            scenes += 1;
            let problems = load(&[("snippet.yaml", snippet)]).err().map_or(vec![], |error| error.problems);
            for problem in
                problems.iter().filter(|problem| problem.is_error() && !is_left_out(&problem.message))
            {
                writeln!(mistakes, "{}: {}", path.display(), problem.message).unwrap();
            }
        }
    }
    assert!(scenes > 0 && mistakes.is_empty(), "{mistakes}");
}

fn prose(schema: &Value) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace('|', "\\|")
}

/// `BodyDamping` as "Body damping".
fn title(name: &str) -> String {
    let spaced = name
        .char_indices()
        .map(|(at, c)| if at > 0 && c.is_uppercase() { format!(" {}", c.to_lowercase()) } else { c.into() });
    spaced.collect()
}

fn type_of(schema: &Value, definitions: &Value) -> String {
    let choices = |key: &str| schema[key].as_array().into_iter().flatten();
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return match name {
            "Parameter" => String::new(),
            "Value" => "[value](scenes.md#numbers)".into(),
            _ if definitions[name].get("properties").is_none() => type_of(&definitions[name], definitions),
            _ => format!("[{}](#{})", title(name), title(name).to_lowercase().replace(' ', "-")),
        };
    }
    let words =
        choices("enum").chain(schema.get("const")).filter_map(Value::as_str).map(|word| format!("`{word}`"));
    let alternatives =
        ["anyOf", "oneOf", "allOf"].into_iter().flat_map(choices).map(|inner| type_of(inner, definitions));
    let alternatives: Vec<_> = words.chain(alternatives).filter(|name| !name.is_empty()).collect();
    if !alternatives.is_empty() {
        return alternatives.join(", ");
    }
    let inner = |key: &str| {
        Some(type_of(&schema[key], definitions)).filter(|name| !name.is_empty()).unwrap_or("anything".into())
    };
    match (schema["x-quantity"].as_str(), schema["type"].as_str().or(schema["type"][0].as_str())) {
        (Some("Ratio" | "Millis" | "Micros"), _) | (None, Some("number")) => "number".into(),
        (Some("Written"), _) => "number or text".into(),
        (Some(quantity), _) => title(quantity).to_lowercase(),
        (_, Some("array")) if schema["items"].is_array() => {
            format!(
                "[{}]",
                choices("items").map(|item| type_of(item, definitions)).collect::<Vec<_>>().join(", ")
            )
        }
        (_, Some("array")) => {
            schema["maxItems"].as_u64().map_or("list of ".into(), |count| format!("{count} × "))
                + &inner("items")
        }
        (_, Some("object")) if schema.get("properties").is_some() => {
            let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().map(String::as_str).collect();
            format!("`{{{}}}`", keys.join(", "))
        }
        (_, Some("object")) => format!("names to {}", inner("additionalProperties")),
        (_, Some("string")) => "text".into(),
        (_, Some("boolean")) => "`true`, `false`".into(),
        (_, Some("integer")) => "integer".into(),
        _ => String::new(),
    }
}

fn section(page: &mut String, heading: &str, schema: &Value, definitions: &Value) {
    write!(page, "\n{heading}\n").unwrap();
    if schema.get("description").is_some() {
        writeln!(page, "\n{}", prose(schema)).unwrap();
    }
    let Some(properties) = schema["properties"].as_object() else { return };
    page.push_str("\n| Key | Takes | |\n|---|---|---|\n");
    for (key, property) in properties {
        let is_required =
            schema["required"].as_array().is_some_and(|required| required.contains(&key.as_str().into()));
        let key = if is_required { format!("**`{key}`**") } else { format!("`{key}`") };
        writeln!(page, "| {key} | {} | {} |", type_of(property, definitions), prose(property)).unwrap();
    }
}

#[test]
fn the_reference_page_is_generated_from_the_types() {
    let schema = twinstep_sim::schema();
    let definitions = &schema["definitions"];
    let mut page = "# Scene reference\n\nGenerated from the types that read a [scene](scenes.md). Keys in bold are required.\n".to_owned();
    section(&mut page, "## Scene", &schema, definitions);
    for (name, definition) in definitions
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, definition)| definition.get("properties").is_some())
    {
        section(&mut page, &format!("## {}", title(name)), definition, definitions);
        for kind in definition["allOf"].as_array().into_iter().flatten() {
            if let Some(name) = kind["if"]["properties"]["use"]["const"].as_str() {
                section(&mut page, &format!("### `use: {name}`"), &kind["then"], definitions);
            }
        }
    }
    assert_current("docs/scene-reference.md", &page);
}
