//! Test results as JUnit XML: a suite for each scene.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use twinstep_sim::Verdict;

use super::outcome::Outcome;

pub fn render(outcomes: &[Outcome]) -> String {
    let mut report = Report::new("twinstep");
    for outcomes in outcomes.chunk_by(|a, b| a.model.path() == b.model.path()) {
        let scene = outcomes[0].model.path().display().to_string();
        let mut suite = TestSuite::new(&scene);
        suite.set_time(outcomes.iter().map(|outcome| outcome.wall).sum());
        for outcome in outcomes {
            let mut case = TestCase::new(&outcome.test.name, status(outcome));
            case.set_classname(&scene).set_time(outcome.wall);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing XML to memory cannot fail")
}

fn status(outcome: &Outcome) -> TestCaseStatus {
    let (kind, message) = match &outcome.verdict {
        Verdict::Passed => return TestCaseStatus::success(),
        Verdict::Failed(failure) => (NonSuccessKind::Failure, failure.message.clone()),
        Verdict::Faulted(stopped) => (NonSuccessKind::Error, stopped.to_string()),
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_description(outcome.explanation(false));
    status
}
