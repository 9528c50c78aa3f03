extern crate roxmltree;

#[test]
fn next_sibling_element_is_another_element() {
    let document = roxmltree::Document::parse("<list><one/> <two/></list>").unwrap();
    let first = document.root_element().first_child().unwrap();
    assert_eq!(first.next_sibling_element().unwrap().tag_name().name(), "two");
}
