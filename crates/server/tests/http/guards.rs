use tungstenite::client::IntoClientRequest;

use crate::served::{Served, says};

const JSON: (&str, &str) = ("content-type", "application/json");

#[test]
fn a_bare_post_from_a_script_starts_the_run() {
    let served = Served::new();
    assert_eq!(
        served.raw("POST", "/api/runtime/start", &[("host", "localhost:8080")], "").1["status"],
        "running"
    );
}

#[test]
fn no_other_web_page_can_drive_or_read_it() {
    let served = Served::new();
    let start = |headers: &[(&str, &str)]| served.raw("POST", "/api/runtime/start", headers, "");
    for origin in ["http://elsewhere.test", "null", "http://127.0.0.1:1"] {
        says(&start(&[("origin", origin)]), 403, "Origin");
    }
    for host in ["elsewhere.test", "localhost.elsewhere.test", "127.0.0.1.elsewhere.test"] {
        says(&start(&[("host", host), ("origin", &format!("http://{host}"))]), 403, "Host");
    }
    let embedded = [("sec-fetch-site", "cross-site")];
    says(&served.raw("GET", "/api/variables", &embedded, ""), 403, "other web pages");
    assert_eq!(served.raw("GET", "/", &embedded, "").0, 200);
    let form = [("content-type", "text/plain")];
    says(&served.raw("POST", "/api/runtime/step", &form, r#"{"ticks": 1}"#), 415, "application/json");
    assert_eq!(served.get("runtime")["status"], "stopped");
    assert_eq!(start(&[("origin", &format!("http://{}", served.address))]).0, 200);

    let mut upgrade = format!("ws://{}/ws", served.address).into_client_request().unwrap();
    upgrade.headers_mut().insert("origin", "http://elsewhere.test".parse().unwrap());
    assert!(
        matches!(tungstenite::connect(upgrade), Err(tungstenite::Error::Http(answer)) if answer.status() == 403)
    );
}

#[test]
fn a_malformed_or_oversized_request_gets_a_reason() {
    let served = Served::new();
    let put = |body: &str| served.raw("PUT", "/api/variables/stride", &[JSON], body);
    says(&put("{"), 400, "EOF");
    says(&put("{}"), 400, "value");
    says(&put(&format!(r#"{{"value": {}"#, "[".repeat(5000))), 400, "recursion");
    says(&put(&" ".repeat((8 << 20) + 1)), 413, "8 MiB");
    says(&served.raw("POST", "/api/runtime/step", &[JSON], r#"{"tiks": 2}"#), 400, "ticks");
    says(&served.raw("GET", "/api/runtime/start", &[], ""), 405, "method");
    says(&served.raw("GET", "/api/variables?limit=many", &[], ""), 400, "limit");
    says(&served.raw("GET", "/ws", &[], ""), 400, "upgrade");
}
