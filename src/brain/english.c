/* What the brain knows of English, and of how people shorten it in names. */
#include "english.h"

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
    " alphabetical alphabetically ascending average avg biggest combined common compute count "
    "decreasing descending different display distinct fewer fewest find greater greatest higher "
    "highest increasing information larger largest least less list listed lower lowest max "
    "maximum mean min minimum most number ordered smaller smallest sort sorted sum table tables "
    "top total unique used uses ";

/* Only what neither stemming nor sb_word_abbreviates finds, and what links are inferred by. */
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
    " speak spoken spoke ",
    " teach taught ",
    " write wrote written ",
    " win won wins winner winners ",
    " lose lost loser ",
    " birth born dob birthday birthdate ",
    " death died dead ",
    " number no num nbr nr ",
    " transaction transactions txn trx tx ",
    " account accounts acct acc ",
    " department departments dept ",
    " organization organizations organisation organisations org ",
    " employee employees emp ",
    " warehouse warehouses wh whs whse ",
    " identifier id ids ",
    " year years yr ",
    " date dates dt ",
    " code codes cd ",
    " name names nm named fname lname ",
    " percent percentage pct ",
    " history hist hx ",
    " transfer transfers xfer ",
};

static const char *const synonyms[] = {
    " customer client buyer shopper ",
    " employee staff worker personnel ",
    " supplier vendor ",
    " user member login ",
    " product item sku goods merchandise ",
    " order purchase buy bought sale sell sold ",
    " revenue sales income earnings turnover amount spent spend ",
    " price cost fee expensive cheap cheapest cheaper ",
    " salary wage pay earn earns compensation ",
    " invoice bill billed ",
    " shipment delivery shipped delivered ",
    " stock inventory ",
    " shop store ",
    " company organization business firm ",
    " maker manufacturer ",
    " country nation nationality ",
    " city town ",
    " film movie ",
    " song track ",
    " car vehicle automobile ",
    " doctor physician ",
    " teacher instructor professor ",
    " ticket issue incident ",
    " review rating feedback ",
    " discount coupon promotion voucher ",
    " category type kind ",
    " gender sex male female ",
    " age old older oldest young younger youngest ",
    " height tall taller tallest ",
    " weight heavy heavier heaviest weigh ",
    " phone telephone mobile ",
    " zip postcode postal ",
};

bool sb_word_in(sb_str word, const char *list) {
    sb_str rest = sb_str_from(list);
    for (const char *at; word.len && (at = sb_str_find(rest, word));) {
        if (at[-1] == ' ' && at[word.len] == ' ')
            return true;
        rest = sb_str_skip(rest, (size_t)(at - rest.ptr) + 1);
    }
    return false;
}

bool sb_word_is_filler(sb_str word) {
    return sb_word_in(word, fillers);
}

bool sb_word_is_operation(sb_str word) {
    return sb_word_in(word, operations);
}

static const char *list_with(sb_str word, const char *const *lists, size_t count) {
    sb_str singular = {word.ptr, word.len - sb_str_ends(word, "s")};
    for (size_t i = 0; i < count; i++)
        if (sb_word_in(word, lists[i]) || (singular.len > 3 && sb_word_in(singular, lists[i])))
            return lists[i];
    return NULL;
}

const char *sb_word_forms(sb_str word) {
    return list_with(word, forms, SB_COUNT(forms));
}

const char *sb_word_synonyms(sb_str word) {
    return list_with(word, synonyms, SB_COUNT(synonyms));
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

sb_str sb_word_without_number(sb_str noun) {
    /* Enough is left to tell case from cost, and bus from buy. */
    while (noun.len > 3 && strchr("seiy", noun.ptr[noun.len - 1]))
        noun.len--;
    return noun;
}
