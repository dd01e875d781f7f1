// The tags of a ProfileCall, and of ProfileSite.more. nanopb generates nothing for them, since that
// would be part of every agent, and both ends write and read a profile's figures by hand in any
// case.
#pragma once

enum { PROFILE_RECORD_CALL_TAG = 4, PROFILE_SITE_MORE_TAG = 7 };

enum { PROFILE_JOINED_ADDRESS = 1 }; // where a host that knows `more` reads the profile

enum profile_call_tag {
    PROFILE_CALL_CONTRACT_TAG = 1,
    PROFILE_CALL_CODE_TAG,
    PROFILE_CALL_GAS_TAG,
    PROFILE_CALL_RETURNED_TAG,
    PROFILE_CALL_METHOD_TAG,
};
