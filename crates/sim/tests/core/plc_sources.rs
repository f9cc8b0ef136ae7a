//! Programs as the vendors' tools save them.

use crate::scenes::{ByName, load, start_files};

fn scene(programs: &str) -> String {
    format!("tasks: [{{name: PlcTask, programs: [{programs}]}}]")
}

fn twincat(object: &str) -> String {
    format!(
        "\u{feff}<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<TcPlcObject>\r\n{object}\r\n</TcPlcObject>"
    )
}

fn pou(name: &str, declaration: &str, body: &str, members: &str) -> String {
    twincat(&format!(
        "<POU Name=\"{name}\"><Declaration><![CDATA[{declaration}]]></Declaration>\r\n<Implementation>{body}</Implementation>{members}</POU>"
    ))
}

#[test]
fn a_twincat_project_builds_what_it_lists_and_runs_what_its_task_calls() {
    let project = r#"<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003"><ItemGroup>
        <Compile Include="PlcTask.TcTTO"/><Compile Include="pous\main.tcpou"/><Compile Include="POUs\Count %28new%29.TcPOU"/>
        <Compile Include="POUs\Spare.TcPOU"/><Compile Include="Screen.TcVIS"/>
        <Compile Include="POUs\Old.TcPOU"><ExcludeFromBuild>true</ExcludeFromBuild></Compile></ItemGroup></Project>"#;
    let task = twincat(
        "<Task Name=\"PlcTask\"><CycleTime>2500</CycleTime><Priority>20</Priority><PouCall><Name>MAIN</Name></PouCall></Task>",
    );
    let members = "<Method Name=\"Add\"><Declaration>METHOD Add VAR_INPUT step : INT; END_VAR</Declaration>
        <Implementation><ST>n := n + step; // no newline after this</ST></Implementation></Method>
        <Property Name=\"Total\"><Declaration>PROPERTY Total : INT</Declaration>
        <Get Name=\"Get\"><Implementation><ST>Total := n;</ST></Implementation></Get></Property>";
    let count = pou(
        "Count",
        "(* a (* FUNCTION *) *) {attribute 'x'} // PROGRAM\r\nFUNCTION_BLOCK Count VAR n : INT; END_VAR",
        "<ST/>",
        members,
    );
    let main = pou(
        "MAIN",
        "PROGRAM MAIN VAR c : Count; seen : INT; END_VAR",
        "<ST>c.Add(2); seen := c.Total;</ST>",
        "",
    );
    let spare = pou("Spare", "PROGRAM Spare", "<ST>MAIN.seen := -1;</ST>", "");
    for programs in ["plc/Line.plcproj", "plc"] {
        let mut run = start_files(&[
            ("scene.yaml", &scene(programs)),
            ("plc/Line.plcproj", project),
            ("plc/PlcTask.TcTTO", &task),
            ("plc/POUs/MAIN.TcPOU", &main),
            ("plc/POUs/Count (new).TcPOU", &count),
            ("plc/POUs/Spare.TcPOU", &spare),
            ("plc/POUs/Old.TcPOU", "not even XML"),
        ]);
        assert_eq!(run.until("10ms").get("MAIN.seen"), 8.0);
    }
}

#[test]
fn a_folder_without_a_project_is_all_of_its_sources() {
    let files = [
        ("scene.yaml", &*scene("plc")),
        ("plc/main.ST", "PROGRAM Main n := n + STEP; END_PROGRAM"),
        (
            "plc/lists/Setup.TcGVL",
            &twincat(
                "<GVL Name=\"Setup\"><Declaration>VAR_GLOBAL n : INT; STEP : INT := 3; END_VAR</Declaration></GVL>",
            ),
        ),
        ("plc/notes.txt", "anything"),
        ("plc/device.xml", "<device/>"),
    ];
    assert_eq!(start_files(&files).until("20ms").get("Setup.n"), 6.0);
}

#[test]
fn an_error_points_into_the_xml_past_its_entities() {
    let main = pou("MAIN", "PROGRAM MAIN VAR a : BOOL; END_VAR", "<ST>a := 1 &lt; 2 &amp; oops;</ST>", "");
    let message = load(&[("MAIN.TcPOU", &main)]).err().unwrap().to_string();
    assert!(message.contains("MAIN.TcPOU:4:41") && message.contains("oops"), "{message}");
}

fn plcopen(pous: &str, resource: &str) -> String {
    format!(
        "<project xmlns=\"http://www.plcopen.org/xml/tc6_0200\"><types><pous>{pous}</pous></types><instances><configurations>
        <configuration name=\"Device\"><resource name=\"Application\">{resource}</resource></configuration></configurations></instances></project>"
    )
}

#[test]
fn a_graphical_body_is_refused_by_name() {
    let network = "<NWL><XmlArchive><v n=\"DefaultViewMode\">\"Ld\"</v></XmlArchive></NWL>";
    let drawn = |body: &str| {
        plcopen(&format!("<pou name=\"Lamp\" pouType=\"program\"><body>{body}</body></pou>"), "")
    };
    let cases = [
        ("a.TcPOU", pou("Lamp", "PROGRAM Lamp", network, ""), "`Lamp` is ladder"),
        ("a.TcPOU", pou("Lamp", "PROGRAM Lamp", "<SFC/>", ""), "(SFC)"),
        ("a.xml", drawn("<FBD/>"), "(FBD)"),
        ("a.xml", drawn("<ST/><addData><data><CFC/></data></addData>"), "(CFC)"),
        ("a.xml", "<html/>".into(), "not a PLCopen project"),
        ("a.xml", "<project>\n<a></project>".into(), "a.xml:2:"),
        ("a.xml", "<a>".repeat(100_000), "nested deeper"),
    ];
    for (name, text, words) in cases {
        let message = load(&[(name, &text)]).err().unwrap().to_string();
        assert!(message.contains(words), "{message:.500}");
    }
}

#[test]
fn a_codesys_export_keeps_its_methods_its_task_and_which_globals_are_retained() {
    let int = |name: &str| format!("<variable name=\"{name}\"><type><INT/></type></variable>");
    let text = |code: &str| {
        format!("<body><ST><xhtml xmlns=\"http://www.w3.org/1999/xhtml\">{code}</xhtml></ST></body>")
    };
    let base = format!(
        "<pou name=\"Base\" pouType=\"functionBlock\"><interface/>{}<addData><data><Method name=\"Twice\"><interface>
        <returnType><INT/></returnType><inputVars>{}</inputVars></interface>{}</Method></data></addData></pou>",
        text(""),
        int("x"),
        text("Twice := 2 * x;"),
    );
    let derived = "<pou name=\"Derived\" pouType=\"functionBlock\"><interface><addData><data><Inheritance><Extends>Base</Extends>
        </Inheritance></data></addData></interface></pou>";
    let resource = format!(
        "<task name=\"MainTask\" interval=\"PT0.02S\" priority=\"1\"><pouInstance name=\"PLC_PRG\" typeName=\"\"/></task>
        <globalVars name=\"GVL\">{0}{1}<addData><data><MixedAttrsVarList><globalVars name=\"GVL\">{0}</globalVars>
        <globalVars name=\"GVL\" retain=\"true\">{1}</globalVars></MixedAttrsVarList></data></addData></globalVars>
        <addData><data><pou name=\"PLC_PRG\" pouType=\"program\"><interface><localVars><variable name=\"d\"><type>
        <derived name=\"Derived\"/></type></variable></localVars></interface>{2}</pou></data></addData>",
        int("scans"),
        int("kept"),
        text("GVL.scans := GVL.scans + 1;<br/>kept := d.Twice(scans);"),
    );
    let mut run = start_files(&[("line.xml", &plcopen(&format!("{base}{derived}"), &resource))]);
    assert_eq!(run.until("100ms").get("scans"), 5.0);
    run.reset().unwrap();
    assert_eq!((run.get("scans"), run.get("kept")), (0.0, 10.0));
}

#[test]
fn an_export_from_codesys_2_is_read_past_what_is_not_code() {
    let export = "(* @NESTEDCOMMENTS := 'Yes' *)\r\nPROGRAM PLC_PRG\r\nVAR n : INT; END_VAR\r\n(* @END_DECLARATION := '0' *)\r\n\
        Bump();\r\nEND_PROGRAM\r\nACTION\tBump:\r\nn := n + 1;\r\nEND_ACTION\r\n\r\nLIBRARY\r\nStandard.lib 4.10.05 11:14:46\r\nEND_LIBRARY\r\n\
        PLC_CONFIGURATION\r\n_GLOBAL\r\n_VERSION: 3\r\n_END_GLOBAL\r\nPLC_END\r\n\r\nRESOURCE\r\n\
        TASK Fast (PRIORITY := 1, INTERVAL := T#5ms);\r\nPLC_PRG();\r\nEND_TASK\r\nEND_RESOURCE\r\n";
    assert_eq!(start_files(&[("LINE.EXP", export)]).until("50ms").get("PLC_PRG.n"), 10.0);
}
