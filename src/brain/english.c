/* What the brain knows of English, and of how people shorten it in names. */
#include "english.h"

/* No listed word is longer. */
constexpr int MAX_LISTED_BYTES = 24;
/* Shorter words are too often one letter from another. */
constexpr size_t MIN_SLIP_BYTES = 5;

static const char fillers[] =
    " a about above across after again against all along already also am among an and another any "
    "anyone anything are as at be been before being below between both but by can corresponding "
    "could currently d did didn do does doesn don done during each either else ever every "
    "everybody everyone everything five for four from get give got had has have having he her "
    "here him his how i if in into is isn it its just later ll m many me more much my nd neither "
    "never no non nor not of on once one ones only or other our ours out over own per please rd "
    "re respective respectively s same she should since so some somebody someone something st "
    "still such t tell ten th than that the their them then there these they this those three "
    "through to together too two under up us ve very was we well were what when where whether "
    "which while who whom whose why will with within without would yet you your ";

static const char operations[] =
    " alphabet alphabetic alphabetical alphabetically appear appeared appears ascending average "
    "avg biggest bottom calculate combined common compare compared compute consecutive contain "
    "containing contains count database decreasing descending describe difference different "
    "display distinct equal exactly exceed exceeding exceeds excluding fewer fewest find "
    "frequent frequently greater greatest higher highest identify include including increasing "
    "indicate info information larger largest least less letter list listed lower lowest "
    "majority max maximum mean median min minimum most number ordered overall percent "
    "percentage proportion provide ratio second shared smaller smallest sort sorted sum table "
    "tables third times top total unique used uses ";

/* Pieces of columns' names. */
static const struct {
    sb_topic topic;
    const char *pieces;
} topic_pieces[] = {
    {SB_TOPIC_TIME, "date time year"},
    {SB_TOPIC_PERSON, "first_name firstname fname forename last_name lastname lname surname "
                      "full_name fullname gender sex birth"},
    {SB_TOPIC_PLACE, "address city country location region state"},
    {SB_TOPIC_NAME, "name title"},
};

unsigned sb_column_topics(sb_str name) {
    unsigned topics = 0;
    for (size_t i = 0; i < SB_COUNT(topic_pieces); i++) {
        sb_str rest = sb_str_from(topic_pieces[i].pieces);
        for (sb_str piece; sb_str_split(&rest, ' ', &piece);)
            topics |= sb_str_find_nocase(name, piece) ? topic_pieces[i].topic : 0;
    }
    return topics;
}

bool sb_word_in(sb_str word, const char *list) {
    char spaced[MAX_LISTED_BYTES + sizeof "  "] = " ";
    if (!word.len || word.len > MAX_LISTED_BYTES)
        return false;
    memcpy(spaced + 1, word.ptr, word.len);
    spaced[word.len + 1] = ' ';
    return strstr(list, spaced);
}

bool sb_word_is_filler(sb_str word) {
    return sb_word_in(word, fillers);
}

bool sb_word_is_operation(sb_str word) {
    return sb_word_in(word, operations);
}

bool sb_word_is_vague(sb_str word) {
    return sb_word_in(
        word, " people person persons record records row rows entry entries detail "
              "details data thing things made make makes making use using given take "
              "takes took taken held receive received based called related found "
              "located placed provided write down full available popular best single word ");
}

bool sb_word_is_table_kind(sb_str word) {
    return sb_word_in(word, " tbl table t master mst mstr dim fact fct lookup lkp hdr header ");
}

bool sb_word_abbreviates(sb_str short_form, sb_str word) {
    if (short_form.len < 3 || short_form.len >= word.len || short_form.ptr[0] != word.ptr[0])
        return false;
    size_t matched = 0;
    while (matched < short_form.len && short_form.ptr[matched] == word.ptr[matched])
        matched++;
    for (size_t at = matched; at < word.len && matched < short_form.len; at++)
        matched += short_form.ptr[matched] == word.ptr[at] && !strchr("aeiou", word.ptr[at]);
    return matched == short_form.len;
}

bool sb_words_differ_by_slip(sb_str a, sb_str b) {
    size_t shorter = SB_MIN(a.len, b.len);
    return shorter >= MIN_SLIP_BYTES && SB_MAX(a.len, b.len) <= shorter + 1 &&
           a.ptr[0] == b.ptr[0] && sb_str_typo_distance(a, b) == 1;
}

bool sb_words_share_root(sb_str a, sb_str b) {
    size_t shared = 0, shorter = SB_MIN(a.len, b.len);
    while (shared < shorter && a.ptr[shared] == b.ptr[shared])
        shared++;
    return shared >= 5 && shared + 1 >= shorter && shared + 3 >= SB_MAX(a.len, b.len);
}

sb_str sb_word_without_number(sb_str noun) {
    /* Enough is left to tell case from cost, and bus from buy. */
    while (noun.len > 3 && strchr("seiy", noun.ptr[noun.len - 1]))
        noun.len--;
    return noun;
}
