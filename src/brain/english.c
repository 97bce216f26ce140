/* What the brain knows of English, and of how people shorten it in names. */
#include "english.h"

/* No listed word is longer. */
constexpr int MAX_LISTED_BYTES = 24;

static const char fillers[] =
    " a about above across after again against all along also am among an and another any anyone "
    "anything are as at be been before being below between both but by can could d did didn do "
    "does doesn don done during each either else ever every for from get give got had has have "
    "having he her here him his how i if in into is isn it its just ll m many me more much my "
    "neither never nor not of on once one ones only or other our ours out over own per please re "
    "respective respectively corresponding s same she should so some such t tell than that the "
    "their them then there these they this those through to together too two three four five ten "
    "under up us ve very was we well were what when where whether which while who whom whose why "
    "will with within without would yet you your ";

static const char operations[] =
    " alphabetical alphabetically ascending average avg biggest bottom calculate combined common "
    "compare compared compute contain containing contains count decreasing descending difference "
    "different display distinct equal exactly exceed exceeding exceeds excluding fewer fewest find "
    "frequent frequently greater greatest higher highest identify include including increasing "
    "indicate info information larger largest least less list listed lower lowest max maximum "
    "mean median min minimum most number ordered overall percent percentage proportion provide "
    "ratio smaller smallest sort sorted sum table tables times top total unique used uses ";

/* What stemming does not find, and the abbreviations that are too usual to be doubted. */
static const char *const forms[] = {
    " person people persons ",
    " child children ",
    " man men ",
    " woman women ",
    " sell sold sells selling sale sales ",
    " buy bought buys ",
    " pay paid pays payment payments pmt pymt ",
    " spend spent spending ",
    " send sent ",
    " speak spoke spoken ",
    " teach taught ",
    " write wrote written ",
    " win won wins winner winners ",
    " lose lost loser ",
    " birth born dob birthday birthdate ",
    " die died death dead ",
    " number no num nbr nr ",
    " transaction transactions txn trx tx ",
    " account accounts acct acc ",
    " department departments dept ",
    " organization organizations organisation organisations org ",
    " employee employees emp ",
    " customer customers cust ",
    " product products prod prd ",
    " invoice invoices inv ",
    " inventory inventories inv invt ",
    " address addresses addr ",
    " quantity quantities qty ",
    " amount amounts amt ",
    " message messages msg ",
    " manager managers mgr ",
    " hour hours hr hrs ",
    " warehouse warehouses wh whs whse ",
    " identifier id ids ",
    " year years yr ",
    " date dates dt ",
    " code codes cd ",
    " name names nm ",
    " percent percentage pct ",
    " history hist hx ",
    " transfer transfers xfer ",
};

static const char *const synonyms[] = {
    " customer client ",
    " employee staff worker personnel ",
    " supplier vendor ",
    " shop store ",
    " stock inventory ",
    " salary wage ",
    " invoice bill ",
    " shipment delivery ",
    " company companies firm corporation enterprise ",
    " maker manufacturer ",
    " department division ",
    " manager supervisor boss ",
    " job occupation profession ",
    " country countries nation ",
    " city cities town ",
    " state province ",
    " region area district ",
    " location place ",
    " film movie ",
    " car automobile vehicle ",
    " doctor physician ",
    " teacher instructor professor lecturer faculty ",
    " student pupil ",
    " university universities college ",
    " course class classes ",
    " exam test examination ",
    " lawyer attorney ",
    " plane airplane aircraft ",
    " ship vessel boat ",
    " photo picture image ",
    " writer author ",
    " paper article publication ",
    " player athlete ",
    " game match matches ",
    " team club ",
    " booking reservation ",
    " medicine medication drug ",
    " coupon voucher ",
    " gender sex ",
    " phone telephone ",
    " zip postcode postal ",
    " start begin ",
    " end finish ",
    " comment remark ",
    " surname lastname lname ",
    " forename firstname fname ",
    " color colour ",
    " result outcome ",
    " head leader chief ",
    " topic theme ",
    " altitude elevation ",
};

/* Words that call each other to mind. */
static const char *const associations[] = {
    " customer buyer shopper consumer ",
    " user member login ",
    " product item sku goods merchandise ",
    " order purchase buy bought sale sell sold ",
    " amount revenue sales income earnings turnover spent spend ",
    " price cost fee expensive cheap cheapest cheaper ",
    " salary pay earn earns compensation ",
    " shipment shipped delivered ",
    " company organization business ",
    " ticket issue incident ",
    " review rating feedback score ",
    " discount coupon promotion ",
    " category type kind ",
    " age old older oldest young younger youngest birth ",
    " height tall taller tallest ",
    " weight heavy heavier heaviest weigh ",
    " speed fast faster fastest slow slower slowest ",
    " duration length long longer longest shorter shortest ",
    " address live lives living located location ",
    " country nationality citizenship ",
    " language speak spoken ",
    " date year month day recent recently latest earliest newest ",
    " phone mobile cell ",
    " population populous populated populace residents inhabitants ",
    " capacity seats ",
    " coordinates latitude longitude ",
    " active inactive ",
    " attendance attendees ",
};

/* Values that questions mention, and the kind of column that would hold them. */
static const struct {
    const char *kinds;
    const char *values;
} known_values[] = {
    {" country nationality ",
     " america argentina australia austria belgium brazil britain canada chile china colombia "
     "denmark egypt england finland france germany greece india indonesia ireland israel "
     "italy japan kenya korea mexico netherlands nigeria norway pakistan peru philippines "
     "poland portugal russia singapore spain sweden switzerland thailand turkey uk ukraine "
     "usa vietnam "},
    {" continent region ", " africa african asia asian europe european oceania emea apac latam "},
    {" language nationality country ",
     " arabic chinese dutch english french german hindi italian japanese korean portuguese "
     "russian spanish "},
    {" gender sex ", " male males female females men women "},
    {" date month ",
     " january february march april june july august september october november december "},
    {" currency ", " usd eur gbp jpy dollar dollars euro euros yen "},
};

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
    return sb_word_in(word, " people person persons record records row rows entry entries detail "
                            "details data thing things made make makes making use using given take "
                            "takes took taken held receive received based called related found "
                            "provided write down full available popular best single word ");
}

bool sb_word_is_table_kind(sb_str word) {
    return sb_word_in(word, " tbl table t master mst mstr dim fact fct lookup lkp hdr header ");
}

static const char *list_with(sb_str word, const char *const *lists, size_t count) {
    sb_str singular = {word.ptr, word.len - sb_str_ends(word, "s")};
    for (size_t i = 0; i < count; i++)
        if (sb_word_in(word, lists[i]) || (singular.len > 3 && sb_word_in(singular, lists[i])))
            return lists[i];
    return nullptr;
}

const char *sb_word_forms(sb_str word) {
    return list_with(word, forms, SB_COUNT(forms));
}

const char *sb_word_synonyms(sb_str word) {
    return list_with(word, synonyms, SB_COUNT(synonyms));
}

const char *sb_word_associations(sb_str word) {
    for (size_t i = 0; i < SB_COUNT(known_values); i++)
        if (sb_word_in(word, known_values[i].values))
            return known_values[i].kinds;
    return list_with(word, associations, SB_COUNT(associations));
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
