/* Lists of English words that may stand for one another. A word belongs to the first that has it.
 */
#include "thesaurus.h"

#include "english.h"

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
    " song track tune ",
    " singer vocalist musician artist ",
    " venue stadium arena ",
    " hotel inn ",
    " apartment flat ",
    " child kid ",
    " profit margin ",
    " error fault defect failure ",
    " complaint grievance ",
    " journey trip ",
    " award prize ",
    " contest competition tournament ",
    " coach trainer ",
    " document file ",
    " answer reply response ",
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
    " teacher instructor professor teach taught ",
    " student enroll enrolled enrollment ",
    " author writer write wrote written ",
    " actor cast starred starring acted ",
    " director direct directed ",
    " employee work works working worked hired employed ",
    " owner owns owned ",
    " maker manufacturer produced manufactured built ",
};

/* Values that questions mention, and the kind of column that would hold them. */
static const struct {
    const char *kinds;
    const char *values;
} known_values[] = {
    {" country nationality ",
     " afghanistan albania algeria america american andorra angola arabia argentina armenia "
     "aruba australia australian austria austrian azerbaijan bahamas bahrain bangladesh "
     "barbados belarus belgian belgium belize benin bermuda bhutan bolivia bosnia botswana "
     "brazil brazilian britain british brunei bulgaria burkina burundi cambodia cameroon canada "
     "canadian chile china colombia congo croatia cuba cyprus czech czechia danish denmark "
     "djibouti ecuador egypt egyptian emirates england eritrea estonia ethiopia fiji finland "
     "finnish france gabon gambia germany ghana greece greek greenland guatemala guinea guyana "
     "haiti holland honduras hungary iceland india indian indonesia iran iraq ireland irish "
     "israel italy jamaica japan kazakhstan kenya korea kosovo kuwait kyrgyzstan lanka laos "
     "latvia lebanon lesotho liberia libya liechtenstein lithuania luxembourg macedonia "
     "madagascar malawi malaysia maldives mali malta mauritania mauritius mexican mexico "
     "moldova monaco mongolia montenegro morocco mozambique myanmar namibia nepal netherlands "
     "nicaragua niger nigeria norway norwegian oman pakistan palestine panama paraguay peru "
     "philippines poland polish portugal qatar romania russia rwanda salvador samoa scotland "
     "scottish senegal serbia singapore slovakia slovenia somalia spain sudan suriname sweden "
     "swedish swiss switzerland syria taiwan tajikistan tanzania thailand togo tunisia turkey "
     "turkish turkmenistan uganda uk ukraine uruguay usa uzbekistan venezuela vietnam wales "
     "yemen zambia zealand zimbabwe "},
    {" state province ",
     " alabama alaska alberta arizona arkansas california carolina colorado connecticut dakota "
     "delaware florida hampshire hawaii idaho illinois indiana iowa kansas kentucky louisiana "
     "maine maryland massachusetts michigan minnesota mississippi missouri montana nebraska "
     "nevada ohio oklahoma ontario oregon pennsylvania quebec tennessee texas utah vermont "
     "virginia wisconsin wyoming "},
    {" city ",
     " amsterdam angeles athens atlanta baltimore bangkok barcelona beijing berlin boston "
     "brussels budapest cairo calgary chicago copenhagen dallas delhi denver detroit dubai "
     "dublin edinburgh francisco frankfurt hamburg helsinki houston istanbul jakarta lagos "
     "lisbon london madrid manchester melbourne miami milan montreal moscow mumbai munich oslo "
     "paris philadelphia pittsburgh portland prague rome seattle seoul shanghai stockholm "
     "sydney tokyo toronto vancouver vienna warsaw zurich "},
    {" continent region ", " africa african asia asian europe european oceania emea apac latam "},
    {" language nationality country ",
     " arabic chinese dutch english french german hindi italian japanese korean portuguese "
     "russian spanish "},
    {" gender sex ", " male males female females men women "},
    {" date month ",
     " january february march april june july august september october november december "},
    {" day weekday ", " monday tuesday wednesday thursday friday saturday sunday weekend "},
    {" season semester term ", " spring summer autumn fall winter "},
    {" color colour ", " black blue brown gray green grey pink purple red silver white yellow "},
    {" currency ", " usd eur gbp jpy dollar dollars euro euros yen "},
};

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
