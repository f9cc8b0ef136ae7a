//! TwinCAT 3: an object's declaration and body are Structured Text, each in an element of its own.

use twinstep_base::{Diagnostic, FileId, Sources, Span};

use super::xml::{self, Element, Writer, children, find, is};

pub fn object(writer: &mut Writer, root: Element) {
    for object in root.children().filter(Element::is_element) {
        match object.tag_name().name() {
            "POU" | "Itf" => unit(writer, object),
            "DUT" | "GVL" | "ParameterList" | "EnumerationTextList" => declaration(writer, object),
            "Task" => task(writer, object),
            other => writer.refuse(
                format!("`{other}` is not a TwinCAT object with code"),
                "leave this file out",
                object,
            ),
        }
    }
}

fn declaration(writer: &mut Writer, owner: Element) {
    children(owner, "Declaration").for_each(|declaration| writer.content(declaration));
}

fn unit(writer: &mut Writer, unit: Element) {
    declaration(writer, unit);
    let closer = format!("END_{}\n", first_word(writer.written()).to_uppercase());
    body(writer, unit);
    writer.words(&closer, unit);
    for member in unit.children() {
        match member.tag_name().name() {
            "Method" => routine(writer, member, "END_METHOD\n"),
            "Action" => {
                writer.optional("ACTION ", member, "Name");
                writer.words(":\n", member);
                routine(writer, member, "END_ACTION\n");
            }
            "Property" => property(writer, member),
            "Transition" => writer.refuse_language("SFC", unit.attribute("Name").unwrap_or_default(), member),
            _ => {}
        }
    }
}

fn routine(writer: &mut Writer, routine: Element, closer: &str) {
    declaration(writer, routine);
    body(writer, routine);
    writer.words(closer, routine);
}

fn property(writer: &mut Writer, property: Element) {
    declaration(writer, property);
    for (name, opener, closer) in [("Get", "GET\n", "END_GET\n"), ("Set", "SET\n", "END_SET\n")] {
        for accessor in children(property, name) {
            writer.words(opener, accessor);
            routine(writer, accessor, closer);
        }
    }
    writer.words("END_PROPERTY\n", property);
}

fn body(writer: &mut Writer, owner: Element) {
    let Some(body) =
        find(owner, &["Implementation"]).and_then(|implementation| implementation.first_element_child())
    else {
        return;
    };
    if is(body, "ST") {
        return writer.content(body);
    }
    // Ladder, FBD and IL are all saved as a network list, which says how it was last shown.
    let view = body
        .descendants()
        .find(|node| node.attribute("n") == Some("DefaultViewMode"))
        .and_then(|node| node.text());
    let language = view.map_or(body.tag_name().name(), |view| view.trim_matches('"')).to_uppercase();
    let language = if language == "NWL" { "ladder or FBD" } else { &language };
    writer.refuse_language(language, owner.attribute("Name").unwrap_or_default(), body);
}

/// The keyword that opens a declaration, past any comments and pragmas.
fn first_word(declaration: &str) -> &str {
    let (mut rest, mut comments) = (declaration, 0usize);
    while let Some(first) = rest.chars().next() {
        let past = |end: &str| rest.split_once(end).map_or("", |(_, after)| after);
        rest = match (first, comments) {
            _ if rest.starts_with("(*") => {
                comments += 1;
                &rest[2..]
            }
            ('*', 1..) if rest.starts_with("*)") => {
                comments -= 1;
                &rest[2..]
            }
            ('/', 0) => past("\n"),
            ('{', 0) => past("}"),
            (letter, 0) if letter.is_alphabetic() => break,
            _ => &rest[first.len_utf8()..],
        };
    }
    rest.split(|c: char| !c.is_alphabetic() && c != '_').next().unwrap_or_default()
}

fn task(writer: &mut Writer, task: Element) {
    let setting = |name| find(task, &[name]).and_then(|element| element.text()).unwrap_or("0").trim();
    writer.optional("RESOURCE TASK ", task, "Name");
    writer.words(
        &format!("(INTERVAL := LTIME#{}us, PRIORITY := {});\n", setting("CycleTime"), setting("Priority")),
        task,
    );
    for program in children(task, "PouCall").filter_map(|call| find(call, &["Name"])) {
        writer.content(program);
        writer.words("();\n", program);
    }
    writer.words("END_TASK END_RESOURCE\n", task);
}

/// A project's own namespace and those of its libraries. Like a resource's name, each may stand before any name.
pub fn namespaces(writer: &mut Writer, project: Element) {
    for element in
        project.descendants().filter(|element| is(*element, "Namespace") || is(*element, "DefaultNamespace"))
    {
        if let Some(name) = element.text().filter(|name| crate::syntax::is_identifier(name)) {
            writer.words(&format!("RESOURCE {name} END_RESOURCE\n"), element);
        }
    }
}

/// The compiler defines of a `.plcproj`, which lists them as `A, B := 'value'`.
pub fn defines(sources: &Sources, file: FileId) -> Vec<String> {
    let Ok(document) = xml::parse(file, sources.text(file)) else { return vec![] };
    let lists = document
        .descendants()
        .filter(|element| is(*element, "CompilerDefines"))
        .filter_map(|list| list.text());
    lists.flat_map(|list| list.split(',')).map(|define| unescaped(define).replace(":=", " ")).collect()
}

/// The files that a `.plcproj` builds, as it names them, each with the place where it does.
pub fn project_files(sources: &Sources, file: FileId) -> Result<Vec<(String, Span)>, Diagnostic> {
    let document = xml::parse(file, sources.text(file))?;
    let is_excluded = |item| {
        find(item, &["ExcludeFromBuild"])
            .and_then(|flag| flag.text())
            .is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
    };
    let items = document.descendants().filter(|item| is(*item, "Compile") && !is_excluded(*item));
    let named = items.filter_map(|item| item.attribute_node("Include"));
    Ok(named.map(|name| (unescaped(name.value()), Span::new(file, name.range_value()))).collect())
}

/// MSBuild writes the characters that are special to it as `%` and their code.
fn unescaped(name: &str) -> String {
    "$@;()*?'%".chars().fold(name.to_owned(), |name, c| {
        let (code, c) = (format!("%{:02x}", u32::from(c)), c.to_string());
        name.replace(&code, &c).replace(&code.to_uppercase(), &c)
    })
}
