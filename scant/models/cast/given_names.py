"""Common given names in English books. Those between two semicolons may stand for each other."""

from collections import defaultdict

_WOMEN = """
abigail abby; ada; adela; adelaide; adele; agatha; agnes; alexandra; alice; alicia; amanda; amelia amy
millie; angela; ann anne annie nan nancy anna; annabel; annette; antonia; arabella bella belle; audrey;
augusta; barbara babs; beatrice bea trix; bertha; blanche; bridget biddy; camilla; caroline carrie carol;
catherine katherine katharine kate kitty cathy katie katy kit kathy; cecilia cissy; celia; charlotte lottie
lotty; christina; christine; claire; clara; clarissa; constance; cora; cordelia; cynthia; daphne; deborah;
delia; diana; dinah; doris; dorothy dorothea dolly dot dora; edith; edna; eileen; elaine; eleanor elinor
nell nelly nora; elena; elizabeth eliza lizzy lizzie liz beth bess bessie bessy betsy betty libby; ella;
ellen nell nelly nellie; elsie; emily emmy; emma; enid; estella; esther hester hetty; ethel; eugenia;
euphemia effie; eva; eve; evelina; flora; florence flo floy; frances fanny; georgiana georgy; gertrude
gertie trudy; gladys; grace; gwendolen; hannah; harriet hattie hatty; helen nell nellie; henrietta hetty
etta; hilda; ida; irene; iris; isabel isabella bella belle; ivy; jane janet jenny janey; janice; jean;
jemima; jennifer; jessica; jessie; jill; joan; joanna; josephine jo josie; judith judy; julia; julie;
juliet; karen; kathleen; laura; lavinia; lena; leonora; letitia letty; lilian; lily; linda; lisa; lois;
louisa lou; louise; lucia; lucinda; lucy; lydia; mabel; madeline; margaret margery meg maggie madge peggy
daisy margot; marguerite; maria; marian; marianne; marie; marion; marjorie; martha patty matty; mary molly
polly mamie; matilda tilly mattie; maud; mildred; minnie; miranda; miriam; monica; muriel; myra; myrtle;
nina; olga; olive; olivia; pamela; patricia; paula; pauline; penelope; phoebe; phyllis; priscilla; rachel;
rebecca becky; rhoda; rosa; rosalind; rosamond; rose; ruth; sarah sally sadie; selina; sibyl; sophia sophy
sophie; stella; susan susanna sue susie susy; suzanne; sybil; sylvia; teresa; tess; theresa; ursula; vera;
victoria; viola; violet; virginia ginny; wendy; wilhelmina mina; winifred winnie;
"""
_MEN = """
aaron; abel; abraham; adam; adrian; alan; albert bert bertie al; alexander alec alex sandy sasha; alfred alf
alfie fred; allan; ambrose; amos; andrew andy drew; angus; anthony antony tony; archibald archie; armand;
arnold; arthur art; aubrey; augustus gus; barnaby; basil; benjamin ben benny; bernard; brian; bruce; caleb;
carl; cecil; charles charlie charley chuck; christopher chris kit; clarence; claude; clement; clifford;
colin; conrad; cyril; daniel dan danny; david dave davy; dennis; donald; douglas; duncan; edgar; edmund ned;
edward ned ted teddy ed eddie; edwin; eli; elias; elijah; eric; ernest; ethan; eugene; eustace; ezra; felix;
ferdinand; francis frank; frederick fred freddy freddie; gabriel; geoffrey; george georgie; gerald; gilbert;
giles; godfrey; gordon; gregory; guy; hans; harold harry; harvey; hector; henri; henry harry hal hank;
herbert bert bertie; hiram; horace; howard; hubert; hugh; hugo; humphrey; ian; isaac; ivan; jacob jake;
jacques; james jim jimmy jamie jem; jason; jasper; jeff; jeremiah jerry; jesse; joel; john jack johnny
johnnie; jonas; jonathan; joseph joe joey; joshua; josiah; juan; julian; julius; karl; kenneth; laurence
lawrence laurie larry; leo; leonard; leopold; lewis; lionel; louis; luke; malcolm; marcus; mark; martin;
matthew matt; maurice; max; michael mike mick; miles; morris; moses; nathan; nathaniel; neil; nicholas nick;
noah; norman; oliver noll; oscar; otto; owen; patrick pat paddy; paul; percival; percy; peter pete; philip
phil pip; pierre; ralph; randolph; raymond; reginald; reuben; richard dick dicky rick; robert bob bobby rob
robin; roderick; rodney; roger; roland; ronald; roy; rufus; rupert; samuel sam sammy; sebastian; seth;
sidney; silas; simon; solomon; stanley; stephen steve stevie; terry; theodore teddy ted theo; thomas tom
tommy; timothy tim; tobias; toby; victor; vincent; walter walt wat; wilfred; william will willie willy bill
billy;
"""

GENDERS: dict[str, int] = {}
"""1 for a woman, -1 for a man, and 0 for a name that both bear."""
FULL_NAMES: dict[str, set[str]] = defaultdict(set)
"""For a given name or a nickname, the names that it may be short for."""

for _gender, _listed in (1, _WOMEN), (-1, _MEN):
    for _family in map(str.split, _listed.split(";")):
        for _name in _family:
            GENDERS[_name] = _gender if GENDERS.get(_name, _gender) == _gender else 0
            FULL_NAMES[_name].add(_family[0])
