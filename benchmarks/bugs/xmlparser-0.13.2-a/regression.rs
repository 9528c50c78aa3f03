extern crate xmlparser;

#[test]
fn space_may_follow_the_internal_subset() {
    let tokens: Result<Vec<_>, _> = xmlparser::Tokenizer::from("<!DOCTYPE a [] ><a/>").collect();
    assert_eq!(tokens.map(|tokens| tokens.len()).map_err(|error| error.to_string()), Ok(4));
}
